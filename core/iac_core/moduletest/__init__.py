"""Test files: finding and reading them, and playing their runs on states that stay in memory."""
