"""Owns the getters, which each fetch modules from one kind of source. `table.py` lists them."""
