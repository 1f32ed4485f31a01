"""This package owns the main screen, a view for each of its tabs, and the dialogs.

It leaves the order of runs to `session`, and the wording of plans to `present`.
"""
