"""This package owns logging in to each cloud, through its vendor's library and our network rules.

Backends, key providers and module sources share it. It knows nothing of what they store.
"""
