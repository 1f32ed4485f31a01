"""A library that only some users need is installed by an extra, which its absence names."""

from collections.abc import Iterator
from contextlib import contextmanager

from iac_core.diagnostics import error


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    """The block imports what `feature`, such as "The gcs backend", takes from the extra."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise error(
            "Missing library",
            f'{feature} needs the library "{missing.name}". Install it with:\n\n'
            f"  pip install 'iac-tui[{extra}]'\n\n"
            f"If pipx installed iac-tui, install it again with the extra [{extra}].",
        ) from None
