"""Applying: a plan turned into a graph of steps, and those steps carried out and recorded."""
