"""Fingerprints of what was last applied, by which an edit is told from what merely looks like one."""

from collections.abc import Iterator, Mapping
from zlib import crc32

from iac_core.addresses.resources import path_prefix
from iac_core.config.tree import Configuration
from iac_core.values.literal import literal_text
from iac_core.values.model import Value


def fingerprints(configuration: Configuration, variables: Mapping[str, Value]) -> dict[str, int]:
    """By label. A sensitive value leaves no trace, so a change to one goes unseen."""
    return {label: crc32(text.encode()) for label, text in _texts(configuration, variables)}


def _texts(
    configuration: Configuration, variables: Mapping[str, Value]
) -> Iterator[tuple[str, str]]:
    yield from ((f"var.{name}", literal_text(value)) for name, value in variables.items())
    for path, node in configuration.modules.items():
        prefix, module = path_prefix(path), node.module
        for name, local in module.locals.items():
            yield f"{prefix}local.{name}", local.expression.range.text
        if node.call is None:
            continue
        for name, output in module.outputs.items():
            yield f"{prefix}output.{name}", f"{output.sensitive} {output.expression.range.text}"
        for name, variable in module.variables.items():
            if argument := node.call.arguments.get(name):
                yield f"{prefix}var.{name}", argument.expression.range.text
            elif variable.default is not None and not variable.sensitive:
                yield f"{prefix}var.{name}", literal_text(variable.default)
