"""Owns planning: it compares each desired instance with the state, and collects the changes.

It leaves expressions to `evaluation`, provider calls to `lifecycle`, and the model to `plans`.
"""
