"""Owns the history of a root's applies: addresses, timings and fingerprints, and never values.

It leaves making the fingerprints to `explain`, and deciding when to record to `operations`.
"""
