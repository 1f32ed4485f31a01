"""Owns the JSON of `show -json`, and leaves the binary plan file to `plans.saved`."""
