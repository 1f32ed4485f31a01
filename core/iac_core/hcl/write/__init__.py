"""Owns writing the native syntax and its canonical layout. It leaves validation to the parser."""
