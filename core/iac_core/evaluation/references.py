"""Finds the node that a reference names, and refuses a reference that could never work."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import Struct

from iac_core.addresses.references import Reference, ReferenceKind
from iac_core.addresses.resources import Mode
from iac_core.config.blocks import ActionReference, Repetition, Trigger
from iac_core.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Diagnostics,
    Severity,
    did_you_mean,
    error,
)
from iac_core.evaluation.graph import Names, Node, ResourceNode
from iac_core.hcl.eval.access import get_attribute, get_index
from iac_core.hcl.nodes import AttributeStep, IndexStep, Step
from iac_core.schema.model import BlockSchema, Nesting
from iac_core.schema.objects import SINGULAR
from iac_core.values.model import Unknown, Value

_T = TypeVar("_T")

_ATTRIBUTES = {
    ReferenceKind.COUNT: ("index",),
    ReferenceKind.EACH: ("key", "value"),
    ReferenceKind.PATH: ("module", "root", "cwd"),
    ReferenceKind.TERRAFORM: ("workspace", "applying"),
}


class InReach(Struct, frozen=True):
    """Says what is in reach where an expression stands, beyond its module's names."""

    repetition: str = ""
    """The repetition is `count` or `for_each`."""
    self_node: ResourceNode | None = None
    check: str = ""


def setting_of(repetition: Repetition | None, check: str = "") -> InReach:
    return InReach(repetition.kind if repetition else "", check=check)


def referent(reference: Reference, names: Names, setting: InReach) -> Node | None:
    """Returns the node that a reference names, if it needs one. Raises `DiagnosticError`."""
    match reference.kind:
        case ReferenceKind.VARIABLE:
            return _declared("variable", reference, names.variables, names)
        case ReferenceKind.LOCAL:
            return _declared("local value", reference, names.locals, names)
        case ReferenceKind.MODULE:
            child = _declared("module call", reference, names.children, names)
            return _module(reference, child)
        case ReferenceKind.RESOURCE:
            return _resource(reference, names, setting)
        case ReferenceKind.SELF if setting.self_node:
            _check_steps(setting.self_node.schema.block, reference.traversal.steps)
        case ReferenceKind.SELF:
            raise _invalid(reference, '"self" is only for provisioners and postconditions.')
        case _:
            _check_built_in(reference, setting)
    return None


def _invalid(reference: Reference, detail: str) -> DiagnosticError:
    return error("Invalid reference", detail, reference.traversal.range)


def _undeclared(noun: str, reference: Reference, names: Names, remedy: str) -> DiagnosticError:
    path = names.module.path
    where = f"The module {'.'.join(path)}" if path else "The root module"
    return error(
        f"Reference to undeclared {noun}",
        f'{where} has no {noun} "{reference.resource or reference.name}".{remedy}',
        reference.traversal.range,
    )


def _declared(noun: str, reference: Reference, known: Mapping[str, _T], names: Names) -> _T:
    if reference.name not in known:
        raise _undeclared(noun, reference, names, did_you_mean(reference.name, known))
    return known[reference.name]


def _check_built_in(reference: Reference, setting: InReach) -> None:
    root, attributes = reference.traversal.root, _ATTRIBUTES[reference.kind]
    if reference.name not in attributes:
        choices = ", ".join(f"{root}.{name}" for name in attributes)
        raise _invalid(reference, f'"{root}" has no "{reference.name}", only {choices}.')
    needed = {ReferenceKind.COUNT: "count", ReferenceKind.EACH: "for_each"}.get(reference.kind)
    if needed and setting.repetition != needed:
        raise _invalid(
            reference, f'{root}.{reference.name} is only for the body of a block with "{needed}".'
        )


def _module(reference: Reference, child: Names) -> Node | None:
    call = child.module.call
    repeated = call and call.repetition and call.repetition.kind != "enabled"
    if bool(repeated) != (reference.key is not None) or reference.output not in child.outputs:
        return child.close
    return child.outputs[reference.output]


def _resource(reference: Reference, names: Names, setting: InReach) -> Node | None:
    name = reference.resource
    assert name is not None
    declared = names.module.module.resources
    if name not in declared and reference.traversal.root == "action":
        detail = 'An action has no value. Only the "actions" of an action_trigger can name one.'
        raise _invalid(reference, detail)
    if name not in declared:
        noun = {Mode.DATA: "data source", Mode.EPHEMERAL: "ephemeral resource"}.get(name.mode)
        remedy = did_you_mean(str(name), map(str, declared))
        raise _undeclared(noun or "resource", reference, names, remedy)
    block = declared[name]
    if block.check and block.check != setting.check:
        raise _invalid(reference, f'{name} can be used only inside the check "{block.check}".')
    steps = reference.traversal.steps[reference.used :]
    kind = block.repetition.kind if block.repetition else "enabled"
    if kind == "enabled" and reference.key is not None:
        raise _invalid(reference, f'{name} has no "count" or "for_each". Remove the key.')
    if kind != "enabled" and steps:
        if isinstance(steps[0], AttributeStep):
            key = "count.index" if kind == "count" else "each.key"
            raise _invalid(
                reference, f'{name} has "{kind}", so name one instance, as in {name}[{key}].'
            )
        steps = steps[1:]
    node = names.resources.get(name)
    if node:
        _check_steps(node.schema.block, steps)
    return node


def undeclared_trigger(trigger: Trigger) -> Diagnostic:
    detail = f"This module has no resource {trigger.resource}."
    return Diagnostic(Severity.ERROR, "Reference to undeclared resource", detail, trigger.range)


def undeclared_action(named: ActionReference, names: Names) -> Diagnostic:
    actions = (str(name) for name in names.module.module.resources if name.mode is Mode.ACTION)
    detail = f"This module has no {named.action}.{did_you_mean(str(named.action), actions)}"
    return Diagnostic(Severity.ERROR, "Reference to undeclared action", detail, named.range)


def check_ignored(node: ResourceNode, diagnostics: Diagnostics) -> None:
    """Raises if `ignore_changes` names something that the resource does not have."""
    ignored, schema = node.block.ignore_changes, node.schema.block
    for traversal in () if isinstance(ignored, str) else ignored:
        steps = (AttributeStep(traversal.range, traversal.root), *traversal.steps)
        if key := _check_steps(schema, steps):
            effect = "all of those blocks are" if key is steps[-1] else "nothing is"
            diagnostics.warning(
                "String key on a list of blocks",
                f"A list of blocks is indexed by number, so {effect} ignored here. To ignore one "
                "argument of the first block, write BLOCK[0].ARGUMENT.",
                key.range,
            )
        attribute = schema.attributes.get(traversal.root)
        if attribute and attribute.computed and not attribute.optional:
            diagnostics.warning(
                "Needless ignore_changes entry",
                f'Only the provider sets "{traversal.root}", so there is no change to ignore.',
                traversal.range,
            )


def _check_steps(schema: BlockSchema, steps: Iterable[Step]) -> IndexStep | None:
    """Raises if no object of the schema could have such a part.

    As in OpenTofu, a list of blocks takes any key here. The first string among those is returned.
    """
    value: Value = Unknown(schema.type)
    blocks, nesting, stray = schema.blocks, Nesting.SINGLE, None
    for step in steps:
        name = step.name if isinstance(step, AttributeStep) else step.key
        if isinstance(step, AttributeStep):
            value = get_attribute(value, step.name, step.range)
        elif nesting is Nesting.LIST:
            value = get_index(value, 0, step.range)
            stray = stray or (step if isinstance(name, str) else None)
        else:
            value = get_index(value, step.key, step.range)
        if nesting not in SINGULAR:
            nesting = Nesting.SINGLE
        elif isinstance(name, str) and name in blocks:
            blocks, nesting = blocks[name].schema.blocks, blocks[name].nesting
        else:
            blocks = {}
    return stray
