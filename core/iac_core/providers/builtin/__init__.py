"""Owns the providers that run in this process, and leaves provider binaries to `plugin`."""
