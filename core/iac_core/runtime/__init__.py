"""Owns what operations run on: the event loop, the providers' processes and their budget.

It knows nothing of planning or applying, which belong to `operations`.
"""
