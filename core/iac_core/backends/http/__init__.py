"""The http backend keeps one state behind a URL."""
