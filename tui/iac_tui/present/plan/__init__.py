"""This package words a plan for people: its tree, details, totals and explanations.

It leaves the comparison of values to `present.diff`.
"""
