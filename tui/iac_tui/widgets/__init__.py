"""Widgets that draw lines and know nothing of plans, and their commands and themes."""
