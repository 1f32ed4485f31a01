"""This package prints what commands produce, as plain text or as a stream of JSON."""
