"""Module installation: source addresses, downloads and `modules.json`."""
