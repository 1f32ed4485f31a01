"""Owns the plan as data: its model, its saved file and its JSON form.

It leaves making a plan to `planning`, and carrying one out to `applying`.
"""
