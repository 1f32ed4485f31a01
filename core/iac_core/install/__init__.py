"""Owns what `init` fetches: providers and modules, where they come from, and where they go."""
