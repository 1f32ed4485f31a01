"""Defines errors that are the provider's fault, and say so."""

from collections.abc import Iterable

from iac_core.diagnostics import Severity
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import ProviderDiagnostic
from iac_core.values.paths import Path, path_text


def provider_fault(
    connection: Connection, summary: str, problems: Iterable[tuple[Path, str]]
) -> list[ProviderDiagnostic]:
    source, diagnostics = connection.provider_address.source, []
    for path, problem in problems:
        where = f"{connection.subject}, at {path_text(path)}" if path else connection.subject
        detail = (
            f"For {where}: {problem}.\nThis is a fault in the provider {source}, not in the "
            "configuration. Please report it to the provider's maintainers."
        )
        diagnostics.append(ProviderDiagnostic(Severity.ERROR, summary, detail, path))
    return diagnostics
