"""The http backend: one state behind a URL."""
