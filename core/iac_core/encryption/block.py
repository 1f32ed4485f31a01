"""The `encryption` block, with `TF_ENCRYPTION` laid over it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, Severity, Source, error
from iac_core.encryption.cipher import PLAIN, Cipher, Encryption
from iac_core.encryption.definitions import Definitions
from iac_core.encryption.envelope import EnvelopeCipher
from iac_core.hcl.body import Block, Body, BodySpec, Content
from iac_core.hcl.eval.context import Context
from iac_core.hcl.syntax.files import parse_file

_VARIABLE = "TF_ENCRYPTION"
_REMOTE = "remote_state_data_sources"
_NAMED = ("type", "name")
_TOP = BodySpec(
    blocks={"key_provider": _NAMED, "method": _NAMED, "state": (), "plan": (), _REMOTE: ()}
)
_REMOTES = BodySpec(blocks={"default": (), "remote_state_data_source": ("name",)})
_TARGET = BodySpec(frozenset({"method"}), blocks={"fallback": ()})
_ENFORCEABLE = BodySpec(frozenset({"method", "enforced"}), blocks={"fallback": ()})

_Layers = dict[tuple[str, ...], list[Block]]
"""Each block type with its labels has the configuration's block, then the environment's."""


def read_encryption(
    block: Block | None, context: Context, folder: Path, environ: Mapping[str, str]
) -> Encryption:
    """Checks the configuration. No key is fetched until something is encrypted or decrypted."""
    text = environ.get(_VARIABLE, "").strip()
    source = Source(f"{_VARIABLE}.json" if text.startswith("{") else _VARIABLE, text)
    try:
        bodies = [block.body] if block else []
        bodies += [parse_file(source, cached=False)] if text else []
        layers = _layers(bodies, _TOP)
        named = {key: blocks for key, blocks in layers.items() if len(key) > 1}
        return _build(layers, Definitions(named, context, folder, environ))
    except DiagnosticError as problem:
        raise DiagnosticError(*map(_without_source, problem.diagnostics)) from None


def _without_source(diagnostic: Diagnostic) -> Diagnostic:
    """The lines around a mistake may hold a passphrase, so it is placed but not quoted."""
    place = f" (at {diagnostic.range})" if diagnostic.range else ""
    return Diagnostic(Severity.ERROR, diagnostic.summary, diagnostic.detail + place)


def _content(body: Body, spec: BodySpec) -> Content:
    diagnostics = Diagnostics()
    content = body.content(spec, diagnostics)
    seen = set()
    for block in content.blocks:
        if (name := " ".join((block.type, *block.labels))) in seen:
            diagnostics.error("Duplicate block", f"There is already a {name} here.", block.header)
        seen.add(name)
    diagnostics.raise_errors()
    return content


def _layers(bodies: Sequence[Body], spec: BodySpec) -> _Layers:
    layers: _Layers = {}
    for body in bodies:
        for block in _content(body, spec).blocks:
            layers.setdefault((block.type, *block.labels), []).append(block)
    return layers


def _build(layers: _Layers, definitions: Definitions) -> Encryption:
    remotes = _layers([block.body for block in layers.get((_REMOTE,), ())], _REMOTES)
    default = remotes.pop(("default",), [])
    return Encryption(
        state=_cipher("state", layers.get(("state",), []), _ENFORCEABLE, definitions),
        plan=_cipher("plan", layers.get(("plan",), []), _ENFORCEABLE, definitions),
        remote_default=_cipher("remote state", default, _TARGET, definitions),
        remote={
            key[1]: _cipher("remote state", blocks, _TARGET, definitions)
            for key, blocks in remotes.items()
        },
    )


def _cipher(subject: str, blocks: list[Block], spec: BodySpec, definitions: Definitions) -> Cipher:
    if not blocks:
        return PLAIN
    header, methods, enforced = blocks[0].header, [], False
    while blocks:
        contents = [_content(block.body, spec) for block in blocks]
        given = [c.arguments["method"] for c in contents if "method" in c.arguments]
        if not given:
            detail = f"Give the {blocks[0].type} block a method, here or in {_VARIABLE}."
            raise error("Missing encryption method", detail, blocks[0].header)
        methods.append(definitions.method(given[-1]))
        flags = [c.arguments["enforced"] for c in contents if "enforced" in c.arguments]
        enforced = enforced or any(map(definitions.flag, flags))
        blocks, spec = [block for c in contents for block in c.blocks][-1:], _TARGET
    if enforced and None in methods:
        detail = f'Encryption of the {subject} is enforced, so no method may be "unencrypted".'
        raise error("Encryption is enforced", detail, header)
    return EnvelopeCipher(subject, methods, holds_json=subject != "plan")
