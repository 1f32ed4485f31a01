"""The local backend keeps states in files."""
