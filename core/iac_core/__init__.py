"""Implements the OpenTofu language and its engine. Programs use it through `iac_core.api`."""

VERSION = "0.1.0"
LANGUAGE_VERSION = "1.12.6"
"""The engine follows this OpenTofu release, and gives it as its version to other programs."""
TERRAFORM_VERSION = "1.15.5"
"""The engine also reads the language of this Terraform release."""
