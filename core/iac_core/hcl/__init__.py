"""Owns HCL in both syntaxes: parsing it, evaluating expressions, and writing it.

It knows no block by name, and leaves the meaning of blocks to `config` and `schema`.
"""
