"""Refuses providers that a state names as Terraform 0.12 did, without a namespace."""

from collections.abc import Iterable

from iac_core.addresses.providers import ProviderSource
from iac_core.diagnostics import error


def refuse_legacy_providers(stored: Iterable[ProviderSource]) -> None:
    """Refuses providers without a namespace, as OpenTofu does, since they are ambiguous."""
    if legacy := sorted(source for source in stored if source.is_legacy):
        commands = "".join(
            f"\n  iac-tui state replace-provider {source} hashicorp/{source.type}"
            for source in legacy
        )
        raise error(
            "State has legacy provider addresses",
            "The state was last written by Terraform 0.12, which named providers without a "
            f"namespace. Give each its full source, then run init again:\n{commands}\n\n"
            'For a provider that is not HashiCorp\'s, put its own namespace for "hashicorp".',
        )
