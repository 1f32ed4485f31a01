"""Owns providers' schemas, and the decoding of bodies to the objects that they describe.

It leaves fetching a schema to `providers`, and evaluating expressions to `hcl`.
"""
