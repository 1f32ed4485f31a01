"""Under `-all`, these commands work on the roots of a repository instead of on one root."""
