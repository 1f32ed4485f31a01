"""The state file, format 4: reading, writing and comparing it."""
