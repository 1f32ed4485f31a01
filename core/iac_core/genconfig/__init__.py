"""Owns generated configuration: the blocks that are written for imported objects.

It works in memory, and leaves planning with the text and writing the files to `operations`.
"""
