"""This package owns the dialogs. Each returns a typed result, or None when it is cancelled.

Acting on the result is left to the screen that opened it.
"""
