"""Owns the provisioners' SSH client. It is the only code that imports the `ssh` extra."""
