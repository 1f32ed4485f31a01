"""Provisioners: commands that run when an object is created or destroyed."""
