"""Owns the addresses of modules, resources and providers, and the references to them.

It leaves finding what an address names to `config`, `evaluation` and `state`.
"""
