"""Owns the dependency graph and its walk, which gives each instance its desired configuration.

It reads no state and makes no plan: `planning` and `applying` say what is done at a resource.
"""
