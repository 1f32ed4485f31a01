"""Owns the client of OCI registries, which hold both modules and providers."""
