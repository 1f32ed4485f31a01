"""OCI registries, which hold both modules and providers."""
