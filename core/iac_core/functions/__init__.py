"""Owns the built-in functions, and the one wrapper that prepares any function's arguments.

`library` finds a function by name. Every other module is a family of functions, or serves one.
Compiling a call is left to `hcl.eval`, and running a provider's functions to `providers`.
"""
