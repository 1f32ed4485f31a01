"""Owns the plan file that `plan -out` writes, and leaves the JSON form to `plans.json`."""
