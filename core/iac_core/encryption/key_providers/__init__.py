"""Owns the types of `key_provider`, one in each file. `encryption/table.py` lists them."""
