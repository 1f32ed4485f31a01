"""Owns applying: it turns a plan into a graph of steps, carries them out and records them.

It leaves each provider call to `lifecycle`, and locking and storing the state to its caller.
"""
