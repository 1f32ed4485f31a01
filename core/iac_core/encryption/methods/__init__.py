"""Owns the types of `method`, one in each file. `encryption/table.py` lists them."""
