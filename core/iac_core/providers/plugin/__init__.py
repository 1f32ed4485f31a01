"""Provider binaries: their processes, and protocols 5 and 6. Finding them is left to `install`."""
