"""This package gets an API token for a host, and keeps it where `init` looks for tokens."""
