"""Writes configuration: blocks for imported objects, and `moved` blocks for renamed ones.

It works in memory. The engine asks the providers, plans with the text, and writes the files.
"""
