"""The consul backend keeps states in Consul's key-value store, and locks them with sessions."""
