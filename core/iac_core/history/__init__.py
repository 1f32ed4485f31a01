"""The history of a root's applies: addresses, timings and fingerprints, and never values."""
