"""Owns state and plan encryption: the `encryption` block, its key providers and its methods."""
