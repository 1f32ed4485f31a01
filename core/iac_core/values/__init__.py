"""Owns types and values, with their unknowns, marks, conversions and encodings.

It leaves expressions to `hcl`, and the shapes of providers' objects to `schema`.
"""
