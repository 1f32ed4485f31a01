"""Owns the installation of providers: registries, mirrors, checksums and the lock file."""
