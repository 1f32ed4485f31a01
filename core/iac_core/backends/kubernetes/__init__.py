"""The kubernetes backend keeps states in Secrets, and locks them with Leases."""
