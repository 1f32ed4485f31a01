"""Owns finding out where a plan's changes go, and how that differs from an earlier time."""
