"""Decodes `resource`, `data`, `ephemeral` and `check` blocks."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from iac_core.addresses.references import ReferenceKind
from iac_core.addresses.resources import Mode, ResourceName
from iac_core.config.actions import action_triggers
from iac_core.config.block_reader import ESCAPE, BlockReader, check_name, flag_of
from iac_core.config.blocks import Check, Condition, Resource
from iac_core.config.conditions import conditions, references_in
from iac_core.config.meta_arguments import (
    depends_on,
    provider_of,
    traversals_of,
)
from iac_core.config.provisioners import provisioners
from iac_core.config.repetition import repetition
from iac_core.config.triggers import triggers
from iac_core.diagnostics import DiagnosticError, Diagnostics, collecting, error
from iac_core.hcl.analysis import as_keyword
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.nodes import Expression, Traversal
from iac_core.values.model import Null

MODES = {"resource": Mode.MANAGED, "data": Mode.DATA, "ephemeral": Mode.EPHEMERAL}
_META = frozenset({"count", "for_each", "provider", "depends_on"})
_DATA = BodySpec(_META, blocks={ESCAPE: (), "lifecycle": (), "locals": ()})
_RESOURCE = BodySpec(_META, blocks={**_DATA.blocks, "connection": (), "provisioner": ("type",)})
_MANAGED_ONLY = (
    "create_before_destroy",
    "destroy",
    "prevent_destroy",
    "ignore_changes",
    "replace_triggered_by",
)
_LIFECYCLE = BodySpec(
    frozenset({*_MANAGED_ONLY, "enabled"}),
    blocks={"precondition": (), "postcondition": (), "action_trigger": ()},
)
_CHECK = BodySpec(blocks={"data": ("type", "name"), "assert": ()})


def decode_resource(layers: Sequence[Block], diagnostics: Diagnostics, check: str = "") -> Resource:
    mode = MODES[layers[0].type]
    parts = BlockReader(layers, _DATA if mode is Mode.DATA else _RESOURCE, diagnostics)
    name = ResourceName(mode, *parts.labels)
    check_name(name.type, "resource type", parts.range, diagnostics)
    check_name(name.name, "resource name", parts.range, diagnostics)
    parts.reserve("locals")
    if mode is Mode.EPHEMERAL:
        parts.refuse("is only for managed resources", "connection", "provisioner")
    if check:
        parts.refuse("is not allowed inside a check block", "count", "for_each", "lifecycle")
    lifecycle = parts.merged("lifecycle", _LIFECYCLE)
    resource = Resource(
        name,
        parts.range,
        parts.rest,
        provider_of(parts),
        repetition(parts, lifecycle),
        depends_on(parts),
        provisioners=provisioners(parts),
        check=check,
    )
    return _with_lifecycle(resource, lifecycle) if lifecycle else resource


def _with_lifecycle(resource: Resource, parts: BlockReader) -> Resource:
    if resource.name.mode is not Mode.MANAGED:
        parts.refuse("is only for managed resources", *_MANAGED_ONLY, "action_trigger")
    return replace(
        resource,
        preconditions=_conditions(parts, "precondition", resource.name),
        postconditions=_conditions(parts, "postcondition", resource.name),
        create_before_destroy=parts.get("create_before_destroy", flag_of, None),
        prevent_destroy=_protection(parts),
        destroy=parts.get("destroy", flag_of, True),
        ignore_changes=_ignored(parts),
        replace_triggered_by=triggers(parts),
        action_triggers=action_triggers(parts),
    )


def _protection(parts: BlockReader) -> bool | Expression:
    """Decodes `prevent_destroy`, which is left for the walk unless it is a plain constant."""
    expression = parts.expression("prevent_destroy")
    if expression is None:
        return False
    for used in references_in(expression):
        if used.kind in (ReferenceKind.COUNT, ReferenceKind.EACH):
            raise error(
                "Invalid reference in prevent_destroy",
                "It is also evaluated for instances that are gone, so it cannot use count or each.",
                used.traversal.range,
            )
    try:
        value = constant(expression)
    except DiagnosticError:
        return expression
    return expression if isinstance(value, Null) else parts.get("prevent_destroy", flag_of, False)


def _ignored(parts: BlockReader) -> tuple[Traversal, ...] | Literal["all"]:
    """Decodes `ignore_changes`. An override cannot empty the list, or narrow `all`."""
    ignored: tuple[Traversal, ...] = ()
    for expression in parts.each_layer("ignore_changes"):
        if as_keyword(expression) == "all":
            return "all"
        with collecting(parts.diagnostics):
            ignored = traversals_of(expression, parts.diagnostics) or ignored
    return ignored


def _conditions(parts: BlockReader, type: str, owner: ResourceName) -> tuple[Condition, ...]:
    found = conditions(parts, type)
    for each in found:
        with collecting(parts.diagnostics):
            for used in references_in(each.condition) + references_in(each.error_message):
                if used.resource == owner:
                    raise error(
                        f"Invalid reference in {type}",
                        f"{owner} cannot refer to itself by name. A postcondition can use self.",
                        used.traversal.range,
                    )
    return found


def decode_check(block: Block, diagnostics: Diagnostics) -> tuple[Check, Block | None]:
    """Returns the check, and the block of its data source."""
    parts = BlockReader([block], _CHECK, diagnostics)
    (name,) = parts.labels
    check_name(name, "check name", parts.range, diagnostics)
    if not parts.blocks("assert"):
        diagnostics.error("Check without assertions", "Add an assert block.", parts.range)
    return Check(name, parts.range, conditions(parts, "assert")), parts.single("data")
