"""Owns the state file's format, version 4, and leaves storing the bytes to `backends`."""
