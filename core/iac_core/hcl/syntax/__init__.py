"""Owns the parsers of the native and the JSON syntax, and leaves evaluation to `hcl.eval`."""
