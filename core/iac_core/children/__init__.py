"""Owns child processes and their terminals: providers, provisioners, git and credential helpers.

It leaves what is said to each program to the package that starts it.
"""
