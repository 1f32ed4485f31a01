"""Finds things in source files of either syntax, and edits ranges of them in memory."""
