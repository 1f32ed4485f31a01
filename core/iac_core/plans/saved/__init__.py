"""The saved plan file that `plan -out` writes."""
