"""Owns the installation of modules: source addresses, downloads and `modules.json`."""
