"""An engine for the OpenTofu language. Programs use it through `iac_core.api`."""

VERSION = "0.1.0"
LANGUAGE_VERSION = "1.11.5"
"""The OpenTofu release whose behaviour we follow, and that `required_version` is held against."""
