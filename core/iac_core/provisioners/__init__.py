"""Provisioners: what runs, here or over SSH, when an object is created or destroyed."""
