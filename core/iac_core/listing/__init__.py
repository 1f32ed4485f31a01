"""Owns finding the objects that exist, through providers' list calls, for `query` and `discover`.

This package only reads. It leaves the code for what it finds to `genconfig`.
"""
