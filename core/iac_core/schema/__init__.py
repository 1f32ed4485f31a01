"""What providers say their objects look like, and bodies decoded to those shapes."""
