"""A configuration: its files decoded into modules, and the tree that their calls make."""
