"""Owns a root's history: addresses, timings, fingerprints and the last applied configuration.

It leaves making the fingerprints to `explain`, and deciding when to record to `operations`.
"""
