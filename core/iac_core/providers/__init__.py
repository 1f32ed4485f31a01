"""Owns the provider interface, the plugin protocol and the built-in providers.

It leaves installing providers to `install`, and pooling their processes to `runtime`.
"""
