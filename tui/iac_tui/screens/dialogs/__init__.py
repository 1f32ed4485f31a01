"""Dialogs, each of which returns a typed result, or None when it is cancelled."""
