"""Implements the OpenTofu language and its engine. Programs use it through `iac_core.api`."""

VERSION = "0.1.0"
LANGUAGE_VERSION = "1.11.5"
"""The engine follows this OpenTofu release, and checks `required_version` against it."""
