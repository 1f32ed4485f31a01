"""Owns the set of a run's secrets, and hides them wherever they turn up in text.

It leaves marking values as sensitive to `values`, and deciding what to show to the front end.
"""
