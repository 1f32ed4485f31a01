"""This package owns styled lines of text, and fits them to a width.

It leaves the colour of each role to the theme or the terminal.
"""
