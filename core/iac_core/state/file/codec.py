"""Reads, writes and compares state files."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Raw, Struct, json
from msgspec.structs import replace

from iac_core import LANGUAGE_VERSION
from iac_core.diagnostics import DiagnosticError, error
from iac_core.state.file.reader import read_document
from iac_core.state.file.shapes import DocumentShape, read_shape, write_shape
from iac_core.state.file.writer import write_check, write_outputs, write_resources
from iac_core.state.model import CheckResult, State, StoredObject, StoredOutput
from iac_core.values.errors import CodecError
from iac_core.values.model import same

FORMAT = 4

_EXACT = json.Decoder(float_hook=Raw)


class _Versioned(Struct):
    version: int


def decode_state(data: bytes, name: str) -> State:
    data = data.removeprefix(codecs.BOM_UTF8)
    with _decoding(data, name):
        if not data.startswith(b'{"version":4,'):
            _check_format(json.decode(data, type=_Versioned).version, name)
            data = json.format(data, indent=-1)
        return _read(data, name)


def decode_outputs(data: bytes, name: str) -> dict[str, StoredOutput]:
    """Returns the root outputs, which can also be read from the formats before ours."""
    data = data.removeprefix(codecs.BOM_UTF8)
    with _decoding(data, name):
        if 0 < (version := json.decode(data, type=_Versioned).version) < FORMAT:
            # Old formats are rare, so `output` does not pay for building their decoders.
            from iac_core.state.file.old_formats import read_old_outputs

            return read_old_outputs(data, version)
    return decode_state(data, name).outputs


@contextmanager
def _decoding(data: bytes, name: str) -> Iterator[None]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise error(
            "State is not UTF-8",
            f'The state in {name} is in UTF-16, which the ">" of Windows PowerShell writes. It '
            "was left untouched. Save it in the UTF-8 encoding.",
        )
    try:
        yield
    except (msgspec.DecodeError, ValueError, CodecError, RecursionError) as problem:
        raise _damaged(name, _by_line(str(problem), data)) from None


def _by_line(reason: str, data: bytes) -> str:
    """Replaces the byte offset in msgspec's message with a line number, as editors go by."""
    start, found, offset = reason.rpartition(" (byte ")
    if not found or not offset[:-1].isdecimal():
        return reason
    line = data.count(b"\n", 0, int(offset[:-1])) + 1
    return f"{start} on line {line}"


def _read(data: bytes, name: str) -> State:
    try:
        return read_document(*read_shape(data, DocumentShape))
    except DiagnosticError as problem:
        raise _damaged(name, problem.diagnostics[0].detail) from None


def _damaged(name: str, reason: str) -> DiagnosticError:
    return error(
        "State is damaged",
        f"The state in {name} cannot be read ({reason.rstrip('.')}). It was left untouched. "
        "Repair it, or restore it from a backup. A state is JSON in the UTF-8 encoding.",
    )


def _check_format(version: int, name: str) -> None:
    if version > FORMAT:
        raise error(
            "State format is too new",
            f"The state in {name} has format version {version}, and the newest that iac-tui "
            f"reads is {FORMAT}. It was left untouched. Use the tool that wrote it.",
        )
    if version < FORMAT:
        raise error(
            "State format is too old",
            f"The state in {name} has format version {version}, from before Terraform 0.12. "
            f"Apply it once with OpenTofu or Terraform to bring it to version {FORMAT}.",
        )


def encode_state(state: State, level: str = LANGUAGE_VERSION) -> bytes:
    document = DocumentShape(
        version=FORMAT,
        terraform_version=level,
        serial=state.serial,
        lineage=state.lineage,
        outputs=write_outputs(state),
        resources=write_resources(state),
        check_results=[write_check(state, check) for check in state.checks] or None,
    )
    return b"".join((write_shape(document, state.extra), b"\n"))


def fingerprint(data: bytes) -> str:
    # Reading a state takes no hash, and OpenSSL is slow to load.
    from hashlib import sha256

    return sha256(data).hexdigest()


def digest(state: State) -> str:
    """Changes with anything in the state. Empty if none has been stored."""
    if state.is_empty and not state.lineage:
        return ""
    # Saved plans hold the digest, so it must not follow the language level of later releases.
    return fingerprint(encode_state(state, level="1.11.5"))


def same_content(a: State, b: State) -> bool:
    """Tells whether two states hold the same, whatever their lineages, serials and JSON layout."""
    return (
        a.objects.keys() == b.objects.keys()
        and a.empty_resources == b.empty_resources
        and a.outputs == b.outputs
        and all(same(output.value, b.outputs[name].value) for name, output in a.outputs.items())
        and all(same_object(stored, b.objects[at]) for at, stored in a.objects.items())
        and _unordered(a.checks) == _unordered(b.checks)
    )


def same_object(a: StoredObject | None, b: StoredObject | None) -> bool:
    return a == b or (a is not None and b is not None and _canonical(a) == _canonical(b))


def _canonical(stored: StoredObject) -> object:
    def respell(data: bytes | None) -> bytes | None:
        return data and json.encode(_EXACT.decode(data), order="sorted")

    rest = replace(stored, attributes=None, identity=None, sensitive_paths=())
    return rest, respell(stored.attributes), respell(stored.identity), set(stored.sensitive_paths)


def _unordered(checks: tuple[CheckResult, ...]) -> object:
    return {(c.kind, c.address, c.status, frozenset(c.objects)) for c in checks}
