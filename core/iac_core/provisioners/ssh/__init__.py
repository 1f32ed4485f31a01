"""The SSH client of the provisioners. It is the only code that imports the `ssh` extra."""
