"""The built-in functions, and the one wrapper that prepares any function's arguments.

`library` finds a function by name. Every other module is a family of functions, or serves one.
"""
