"""The journal, which keeps an apply's results until the state holds them."""
