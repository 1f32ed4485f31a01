"""Owns test files: finding and decoding them, and running them on states of their own.

It leaves plans to `planning`, applies to `applying`, and showing results to the front end.
"""
