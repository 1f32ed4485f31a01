"""Provider installation: registries, mirrors, checksums and the lock file."""
