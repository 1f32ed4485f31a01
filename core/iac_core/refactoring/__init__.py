"""Owns changes of address: applying `moved` and `removed` blocks, and editing source files.

It leaves decoding those blocks to `config`, and detecting renames to `plans`.
"""
