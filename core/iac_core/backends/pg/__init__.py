"""The pg backend: states in a PostgreSQL table, under advisory locks."""
