"""Works out what a name in an expression refers to."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum

from msgspec import Struct

from iac_core.addresses.parsing import key_of
from iac_core.addresses.resources import Key, Mode, ResourceName
from iac_core.diagnostics import DiagnosticError, error
from iac_core.hcl.nodes import AttributeStep, IndexStep, Traversal


class ReferenceKind(Enum):
    VARIABLE = "var"
    LOCAL = "local"
    RESOURCE = "resource"
    MODULE = "module"
    COUNT = "count"
    EACH = "each"
    PATH = "path"
    TERRAFORM = "terraform"
    SELF = "self"

    # Enum hashes in Python, and every reference is dispatched on its kind.
    __hash__ = object.__hash__


class Reference(Struct, frozen=True, eq=False):
    kind: ReferenceKind
    name: str
    """The name is a variable, local or module call, or an attribute of `each` or the like."""
    resource: ResourceName | None
    key: Key
    """`key` is the constant instance key right after a resource or a module call."""
    output: str
    """`output` is the attribute right after a module call or its key."""
    used: int
    """`used` counts the steps up to and including the name."""
    traversal: Traversal

    @property
    def object_steps(self) -> int:
        """Counts the steps that name the object, including its key and a module's output."""
        return self.used + (self.key is not None) + bool(self.output)


_NAMED = {
    "var": ReferenceKind.VARIABLE,
    "local": ReferenceKind.LOCAL,
    "count": ReferenceKind.COUNT,
    "each": ReferenceKind.EACH,
    "path": ReferenceKind.PATH,
    "terraform": ReferenceKind.TERRAFORM,
    "tofu": ReferenceKind.TERRAFORM,
}
_MODES = {"data": Mode.DATA, "ephemeral": Mode.EPHEMERAL, "resource": Mode.MANAGED}
_RESERVED = ("template", "lazy", "arg")


def reference(traversal: Traversal) -> Reference:
    root = traversal.root
    kind = _NAMED.get(root)
    if kind is not None:
        return Reference(kind, _name(traversal, 0, f"{root}.NAME"), None, None, "", 1, traversal)
    if root == "module":
        return _module(traversal)
    if root == "self":
        return Reference(ReferenceKind.SELF, "", None, None, "", 0, traversal)
    if root in _RESERVED:
        raise error(
            "Reserved name",
            f'The language keeps "{root}" for later use. For a resource of that type, write '
            f"resource.{root}.NAME.",
            traversal.range,
        )
    if root in _MODES:
        form = f"{root}.TYPE.NAME"
        name, used = ResourceName(_MODES[root], *(_name(traversal, i, form) for i in (0, 1))), 2
    else:
        form = f'{root}.NAME, for a resource of that type. If it is meant as text, write "{root}"'
        name, used = ResourceName(Mode.MANAGED, root, _name(traversal, 0, form)), 1
    return Reference(
        ReferenceKind.RESOURCE, name.name, name, _key(traversal, used), "", used, traversal
    )


def _module(traversal: Traversal) -> Reference:
    name = _name(traversal, 0, "module.NAME")
    key = _key(traversal, 1)
    position = 1 if key is None else 2
    output = ""
    if len(traversal.steps) > position:
        output = _name(traversal, position, f"module.{name}[KEY].OUTPUT")
    return Reference(ReferenceKind.MODULE, name, None, key, output, 1, traversal)


def _name(traversal: Traversal, position: int, form: str) -> str:
    step = traversal.steps[position] if position < len(traversal.steps) else None
    if isinstance(step, AttributeStep):
        return step.name
    raise error("Invalid reference", f"This must have the form {form}.", traversal.range)


def _key(traversal: Traversal, position: int) -> Key:
    step = traversal.steps[position] if position < len(traversal.steps) else None
    return key_of(step) if isinstance(step, IndexStep) else None


def references(traversals: Iterable[Traversal]) -> Iterator[Reference]:
    """Leaves out each traversal that is no valid reference."""
    for traversal in traversals:
        with suppress(DiagnosticError):
            yield reference(traversal)
