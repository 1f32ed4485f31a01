"""The parsers of the native and the JSON syntax."""
