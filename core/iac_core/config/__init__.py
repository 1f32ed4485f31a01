"""Owns the configuration: files decoded into modules, and the tree that their calls make.

It leaves syntax to `hcl`, installing modules to `install`, and evaluation to `evaluation`.
"""
