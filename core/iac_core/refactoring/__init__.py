"""Owns changes of address: applying `moved` and `removed` blocks, and writing `moved` blocks.

It leaves decoding those blocks to `config`, and detecting renames to `plans`.
"""
