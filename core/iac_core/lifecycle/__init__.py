"""Owns one object's exchanges with its provider: refresh, plan, apply, and the checks on each.

It leaves choosing the objects, and their order, to `planning` and `applying`.
"""
