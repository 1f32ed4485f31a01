"""A plan as people read it: its tree, details, totals and explanations."""
