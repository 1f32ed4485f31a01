"""Owns the explanation of why a plan holds each change, and of what each cause leads to.

It works on demand, so that planning does not pay for it, and leaves display to the front end.
"""
