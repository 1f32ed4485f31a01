"""This package writes a review as Markdown that fits one comment on a pull request.

All users' text stands in code fences or code spans.
"""
