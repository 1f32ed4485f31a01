"""Finds the states that one module instance reads through `terraform_remote_state`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Mode, ModuleAddress
from iac_core.backends.backend_types import backend_type
from iac_core.backends.identity import StateIdentity, state_identity
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.config.blocks import Resource
from iac_core.diagnostics import DiagnosticError, Diagnostics, error
from iac_core.hcl.analysis import parts_of
from iac_core.hcl.body import BodySpec
from iac_core.hcl.eval.context import Context
from iac_core.hcl.nodes import (
    AttributeStep,
    Expression,
    RelativeTraversal,
    Splat,
    SplatItem,
    Step,
    Subscript,
    Traversal,
)
from iac_core.repository.folders import Folder
from iac_core.repository.model import Read
from iac_core.repository.static_scope import StaticScope, instances, value_or_unknown
from iac_core.values.marks import unmark
from iac_core.values.model import MARKS, NULL, MappingValue, Null, Unknown, Value, flags_of

REMOTE_STATE = "terraform_remote_state"
_ARGUMENTS = BodySpec(frozenset({"backend", "config", "workspace"}))


class Reader(Struct, frozen=True):
    """Describes the root that reads another's state."""

    name: str
    top: Path
    folder: Path
    environ: Mapping[str, str]


def describe(identity: StateIdentity, top: Path) -> str:
    return os.path.relpath(identity.file, top) if identity.file else identity.description


def remote_states(folder: Folder) -> list[Resource]:
    resources = folder.module.resources.values()
    return [r for r in resources if r.name.type == REMOTE_STATE and r.name.mode is Mode.DATA]


def reads_in(
    folder: Folder, module: ModuleAddress, scope: StaticScope, reader: Reader
) -> Iterator[tuple[Read, str]]:
    """Yields each remote state that is read, with the reason if it cannot be resolved."""
    if not (resources := remote_states(folder)):
        return
    used = _outputs_used(folder)
    for resource in resources:
        names = used.get(resource.name.name, set())
        outputs: frozenset[str] | Literal["all"]
        outputs = "all" if None in names else frozenset(filter(None, names))
        for key, context in instances(resource.repetition, scope):
            address = str(InstanceAddress(module, resource.name, key))
            read = Read(reader.name, address, resource.range, outputs)
            try:
                identity, description = _locate(resource, context, reader)
            except DiagnosticError as failure:
                yield read, failure.diagnostics[0].detail
            else:
                yield replace(read, identity=identity, description=description), ""


def _locate(resource: Resource, context: Context, reader: Reader) -> tuple[StateIdentity, str]:
    written = resource.body.partial(_ARGUMENTS, Diagnostics())[0].arguments
    given: dict[str, Value] = dict.fromkeys(_ARGUMENTS.arguments, NULL)
    is_secret = False
    for name, argument in written.items():
        given[name], marks = unmark(value_or_unknown(argument.expression, context))
        is_secret = is_secret or bool(marks)
        if isinstance(given[name], Unknown):
            raise error(
                "Cannot match a remote state to a root", f'"{name}" is not known before planning.'
            )
    type, config, workspace = given["backend"], given["config"], given["workspace"]
    workspace = DEFAULT_WORKSPACE if isinstance(workspace, Null) else workspace
    if not isinstance(type, str) or not isinstance(workspace, str):
        raise error(
            "Cannot match a remote state to a root", '"backend" and "workspace" must be strings.'
        )
    if not isinstance(config, MappingValue | Null):
        raise error("Cannot match a remote state to a root", '"config" must be an object.')
    settings = config.items if isinstance(config, MappingValue) else {}
    try:
        locating = backend_type(type).locating & settings.keys()
        is_secret = is_secret or any(flags_of(settings[name]) & MARKS for name in locating)
        identity = state_identity(type, settings, reader.folder, reader.environ, workspace)
    except DiagnosticError:
        if is_secret:
            detail = "Its arguments, some of them sensitive, do not say where the state is."
            raise error("Cannot match a remote state to a root", detail) from None
        raise
    return identity, "(sensitive)" if is_secret else describe(identity, reader.top)


def _outputs_used(folder: Folder) -> dict[str, set[str | None]]:
    """Returns the outputs used, by data source. None stands for a use that may take any."""
    used: dict[str, set[str | None]] = {}
    pending = [expression for _, expressions in folder.expressions for expression in expressions]
    while pending:
        node = pending.pop()
        start, names, keys = _chain(node)
        if isinstance(start, Traversal) and (start.root, *names[:1]) == ("data", REMOTE_STATE):
            if len(names) > 1 and (name := names[1]):
                used.setdefault(name, set()).update(_outputs_named(names[2:]))
            pending += keys
        else:
            pending += (start, *keys) if start is not node else parts_of(node)
    return used


def _outputs_named(names: list[str | None]) -> list[str | None]:
    """Returns the output that the steps name. They may begin with an instance's key."""
    if "outputs" in names[:2]:
        return names[names.index("outputs") + 1 :][:1] or [None]
    return [None]


def _chain(node: Expression) -> tuple[Expression, list[str | None], list[Expression]]:
    """Returns what a run of steps starts from, each step's name, and the computed keys."""
    if isinstance(node, Traversal):
        return node, [_name(step) for step in node.steps], []
    if not isinstance(node, RelativeTraversal | Subscript | Splat):
        return node, [], []
    start, names, keys = _chain(node.source)
    if isinstance(node, RelativeTraversal):
        return start, [*names, *map(_name, node.steps)], keys
    if isinstance(node, Subscript):
        return start, [*names, None], [*keys, node.key]
    item, more_names, more_keys = _chain(node.each)
    others = [] if isinstance(item, SplatItem) else [item]
    return start, [*names, None, *more_names], [*keys, *more_keys, *others]


def _name(step: Step) -> str | None:
    if isinstance(step, AttributeStep):
        return step.name
    return step.key if isinstance(step.key, str) else None
