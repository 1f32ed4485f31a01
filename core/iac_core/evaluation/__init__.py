"""The walk of a configuration: what depends on what, and what each object should look like.

It reads no state and makes no plan. A phase supplies what is done with each resource.
"""
