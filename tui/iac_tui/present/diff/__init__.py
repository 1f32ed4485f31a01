"""This package compares two values, redacts their secrets and lays the difference out as lines.

It needs no schema, and leaves what a change means to `present.plan`.
"""
