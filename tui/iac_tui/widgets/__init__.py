"""This package owns the widgets that draw lines, and the commands, keys and themes.

It knows nothing of plans, and leaves what is shown to `screens`.
"""
