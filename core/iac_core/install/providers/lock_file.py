"""`.terraform.lock.hcl`: the version chosen for each provider, and the checksums it may have."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from iac_core import disk
from iac_core.addresses.parsing import parse_provider_source
from iac_core.addresses.providers import OPENTOFU_REGISTRY, ProviderSource
from iac_core.config.versions import Constraints, Version
from iac_core.diagnostics import DiagnosticError, Source, error, raising
from iac_core.hcl.analysis import as_list
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.nodes import Expression
from iac_core.hcl.syntax.files import parse_file, read_source
from iac_core.install.providers.locked_versions import LOCK_FILE
from iac_core.values.quoting import quote

_INVALID = "Invalid dependency lock file"
_HEADER = '# "iac-tui init" maintains this file. Keep it under version control.\n'
_FILE = BodySpec(blocks={"provider": ("source",), "module": ("path",)})
_PROVIDER = BodySpec(frozenset({"version", "constraints", "hashes"}), frozenset({"version"}))


class LockedProvider(Struct, frozen=True):
    version: Version
    constraints: str = ""
    hashes: frozenset[str] = frozenset()

    def check_allowed(self, constraints: Constraints) -> None:
        if constraints and not constraints.allows(self.version):
            detail = f'It is locked at {self.version}, which "{constraints}" does not allow. '
            raise error("Locked version not allowed", f'{detail}Run "iac-tui init -upgrade".')


class LockFile(Struct, frozen=True):
    providers: Mapping[ProviderSource, LockedProvider] = {}
    header: str = _HEADER
    """The header is kept as found, so that tools which take turns do not each rewrite it."""

    @classmethod
    def read(cls, folder: Path) -> "LockFile":
        """Reads a directory's lock file. A missing one locks nothing."""
        if not (folder / LOCK_FILE).exists():
            return cls()
        return _decode(read_source(folder / LOCK_FILE, LOCK_FILE))

    def write(self, folder: Path) -> None:
        text = self.header + "".join(_lines(self.providers))
        disk.write_file(folder / LOCK_FILE, text.encode(), durable=False, mode=disk.USUAL)


@lru_cache(maxsize=16)
def _decode(text: Source) -> LockFile:
    """Every operation reads the file, and the roots of a repository mostly have the same one."""
    with raising() as diagnostics:
        blocks = parse_file(text).content(_FILE, diagnostics).blocks
    providers: dict[ProviderSource, LockedProvider] = {}
    for block in blocks:
        if block.type == "provider":
            source = _source(block)
            if source in providers:
                raise error(_INVALID, f"{source} is locked twice. Keep one.", block.header)
            providers[source] = _locked(block)
    header = re.match(r"(#.*\n)+", text.text.replace("\r\n", "\n"))
    return LockFile(providers, header[0] if header else _HEADER)


def _source(block: Block) -> ProviderSource:
    try:
        source = parse_provider_source(block.labels[0], OPENTOFU_REGISTRY)
    except DiagnosticError as failure:
        raise error(_INVALID, failure.diagnostics[0].detail, block.header) from None
    if str(source) != block.labels[0]:
        raise error(_INVALID, f'Write the address in full, as "{source}".', block.header)
    return source


def _locked(block: Block) -> LockedProvider:
    with raising() as diagnostics:
        given = {
            n: a.expression for n, a in block.body.content(_PROVIDER, diagnostics).arguments.items()
        }
    try:
        version = Version.parse(_text(given["version"]))
    except ValueError as problem:
        raise error(_INVALID, f"{problem}.", given["version"].range) from None
    hashes = as_list(given["hashes"]) if "hashes" in given else ()
    if hashes is None:
        raise error(_INVALID, "The hashes must be a list of strings.", given["hashes"].range)
    constraints = _text(given["constraints"]) if "constraints" in given else ""
    return LockedProvider(version, constraints, frozenset(map(_text, hashes)))


def _text(expression: Expression) -> str:
    value = constant(expression)
    if not isinstance(value, str):
        raise error(_INVALID, "This must be a string.", expression.range)
    return value


def _lines(providers: Mapping[ProviderSource, LockedProvider]) -> Iterator[str]:
    for source, locked in sorted(providers.items()):
        yield f"\nprovider {quote(str(source))} {{\n"
        if locked.constraints:
            yield f'  version     = "{locked.version}"\n'
            yield f"  constraints = {quote(locked.constraints)}\n"
        else:
            yield f'  version = "{locked.version}"\n'
        if locked.hashes:
            yield "  hashes = [\n"
            yield from (f"    {quote(checksum)},\n" for checksum in sorted(locked.hashes))
            yield "  ]\n"
        yield "}\n"


def parsed_versions(folder: str) -> dict[str, str]:
    """Gives what `locked_versions` does, for a file of any layout."""
    try:
        providers = LockFile.read(Path(folder)).providers
    except DiagnosticError:
        return {}
    return {str(source): str(providers[source].version) for source in sorted(providers)}
