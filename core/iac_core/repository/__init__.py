"""Owns the roots of a repository: which there are, their order, and which ones an edit reaches.

Everything here blocks and reads only files. Planning and applying the roots is left to others.
"""
