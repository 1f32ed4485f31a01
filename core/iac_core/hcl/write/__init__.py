"""Writes native syntax. Owns its canonical layout, and leaves judging it to the parser."""
