"""Decodes `moved` and `removed` blocks."""

from iac_core.addresses.parsing import target_of
from iac_core.addresses.resources import Mode, Target
from iac_core.config.block_reader import BlockReader, flag_of
from iac_core.config.blocks import Moved, Removed
from iac_core.config.provisioners import provisioners
from iac_core.diagnostics import Diagnostics, error
from iac_core.hcl.analysis import as_traversal
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.nodes import Expression

_MOVED = BodySpec(frozenset({"from", "to"}), frozenset({"from", "to"}))
_REMOVED = BodySpec(
    frozenset({"from"}), frozenset({"from"}), {"lifecycle": (), "provisioner": ("type",)}
)
_LIFECYCLE = BodySpec(frozenset({"destroy"}))


def _target(expression: Expression) -> Target:
    traversal = as_traversal(expression)
    if traversal is None:
        raise error(
            "Invalid address",
            "Write the address of a resource or module, without quotes and with constant keys.",
            expression.range,
        )
    target = target_of(traversal)
    if target.resource and target.resource.mode is Mode.EPHEMERAL:
        raise error("Invalid address", "An ephemeral resource is never in state.", expression.range)
    return target


def decode_moved(block: Block, diagnostics: Diagnostics) -> Moved:
    parts = BlockReader([block], _MOVED, diagnostics)
    source, destination = _target(parts.required("from")), _target(parts.required("to"))
    if len({end.resource and end.resource.mode for end in (source, destination)}) > 1:
        raise error(
            "Invalid moved block",
            f"{source} and {destination} must be of one kind: modules, resources or data sources.",
            parts.range,
        )
    return Moved(parts.range, source, destination)


def decode_removed(block: Block, diagnostics: Diagnostics) -> Removed:
    parts = BlockReader([block], _REMOVED, diagnostics)
    target = _removed_target(parts.required("from"))
    lifecycle = parts.merged("lifecycle", _LIFECYCLE)
    destroy = lifecycle.get("destroy", flag_of, None) if lifecycle else None
    found = provisioners(parts)
    for provisioner in found:
        if target.resource is None or not provisioner.on_destroy:
            diagnostics.error(
                "Invalid provisioner in removed block",
                "It must have when = destroy, and the block must name a resource.",
                provisioner.range,
            )
    if destroy is None:
        diagnostics.warning(
            "Removed block does not say whether to destroy",
            f"{target} will be forgotten and left running. Say so with "
            "lifecycle { destroy = false }, or ask for the opposite.",
            parts.range,
        )
    elif found and not destroy:
        diagnostics.warning(
            "Provisioners will not run", f"{target} is forgotten, not destroyed.", parts.range
        )
    return Removed(parts.range, target, bool(destroy), found)


def _removed_target(expression: Expression) -> Target:
    target = _target(expression)
    if target.has_key:
        raise error(
            "Invalid address",
            "A removed block applies to all instances. Leave out the keys.",
            expression.range,
        )
    if target.resource and target.resource.mode is Mode.DATA:
        raise error(
            "Invalid address",
            "A data source needs no removed block: delete its own block.",
            expression.range,
        )
    return target
