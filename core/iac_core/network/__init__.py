"""What every network client shares: whom TLS trusts, which proxy to use, and when to retry."""
