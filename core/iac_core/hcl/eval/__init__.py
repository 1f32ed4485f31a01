"""Owns the evaluation of expressions, each compiled once to closures.

It leaves the meaning of names and functions to the caller's `Context`.
"""
