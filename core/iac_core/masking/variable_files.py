"""Hides the values in errors about a variable file, which may be secret before that is known."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, DiagnosticError, Source

# A word that ends its line in "=" is more likely padded base64 than a name.
_NAME_OR_CONTENT = r'(?m)(^[ \t]*[\w-]+(?:[ \t]+=|=(?![= \t\r]*$)))|[^\s"\[\]{}(),=]'


@contextmanager
def hiding_values(source: Source) -> Iterator[None]:
    """Makes errors show only the file's names and punctuation, and stars for the rest."""
    try:
        yield
    except DiagnosticError as failure:
        outline = Source(source.name, re.sub(_NAME_OR_CONTENT, lambda m: m[1] or "*", source.text))
        raise DiagnosticError(*(_within(outline, each) for each in failure.diagnostics)) from None


def _within(source: Source, diagnostic: Diagnostic) -> Diagnostic:
    range = diagnostic.range and replace(diagnostic.range, source=source)
    return replace(diagnostic, range=range, related=())
