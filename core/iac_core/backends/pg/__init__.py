"""The pg backend keeps states in a PostgreSQL table, under advisory locks."""
