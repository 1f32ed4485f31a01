"""This package folds the dependency graph and draws it as lines.

It leaves the progress of a walk to `session`, and the cursor to the Graph tab.
"""
