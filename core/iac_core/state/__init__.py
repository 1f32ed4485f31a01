"""Owns the state: its model, its file format, its journal, and the edits that users make to it.

It leaves storing and locking a state to `backends`.
"""
