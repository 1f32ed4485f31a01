"""The life of one object with its provider: refresh, plan, apply, and the checks on each."""
