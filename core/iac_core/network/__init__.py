"""Owns what network clients share: whom TLS trusts, which proxy to use, and when to retry."""
