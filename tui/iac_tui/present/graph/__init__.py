"""The dependency graph, folded and drawn as lines."""
