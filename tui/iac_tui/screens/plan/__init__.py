"""This package owns the Plan tab, with a view for each stage. `session` moves between stages."""
