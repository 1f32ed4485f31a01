"""Owns provider binaries' processes, and protocols 5 and 6. It leaves finding them to `install`."""
