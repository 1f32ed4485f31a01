"""Owns the journal, which keeps an apply's results until the state holds them.

It leaves writing the state itself to `backends`.
"""
