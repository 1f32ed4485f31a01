"""Owns provisioners, which run here or over SSH when an object is created or destroyed."""
