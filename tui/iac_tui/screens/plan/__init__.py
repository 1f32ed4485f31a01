"""The Plan tab: a view for each stage of a session."""
