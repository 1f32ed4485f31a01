"""The local backend: states in files."""
