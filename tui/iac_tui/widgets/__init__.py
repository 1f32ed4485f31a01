"""Widgets that draw lines and know nothing of plans, with the commands and themes that they share."""
