"""Reads the arguments that the language defines in a block, with its overrides applied."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from iac_core.config.versions import Constraints
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, collecting, error
from iac_core.hcl.analysis import as_list
from iac_core.hcl.body import Argument, Block, Body, BodySpec, Content
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.merge import EMPTY_BODY, combine, override
from iac_core.hcl.nodes import Expression
from iac_core.values.convert import convert
from iac_core.values.describe import type_name
from iac_core.values.errors import ConversionError
from iac_core.values.model import Null, Value
from iac_core.values.text import is_identifier
from iac_core.values.types import BOOL, STRING, Type

T = TypeVar("T")
ESCAPE = "_"
"""Arguments in this block go to the provider or module even if they look like meta-arguments."""
_NOT_OVERRIDABLE = ("precondition", "postcondition", "validation")


def check_name(name: str, what: str, range: Range, diagnostics: Diagnostics) -> None:
    if not is_identifier(name):
        diagnostics.error(
            f"Invalid {what}",
            f"{name!r} must start with a letter or an underscore, and go on with only letters, "
            "digits, underscores and dashes.",
            range,
        )


def _primitive(value: Value, type: Type, range: Range) -> Value:
    if isinstance(value, Null):
        raise error("Unsuitable value", f"This must be a {type_name(type)}, not null.", range)
    try:
        return convert(value, type)
    except ConversionError:
        raise error("Unsuitable value", f"This must be a {type_name(type)}.", range) from None


def as_text(value: Value, range: Range) -> str:
    return str(_primitive(value, STRING, range))


def as_constraints(value: Value, range: Range) -> Constraints:
    if isinstance(value, Null):
        return Constraints()
    try:
        constraints = Constraints.parse(as_text(value, range))
    except ValueError as problem:
        raise error("Invalid version constraint", f"{problem}.", range) from None
    if not constraints:
        raise error("Invalid version constraint", "It is empty. Remove it.", range)
    return constraints


def text_of(expression: Expression) -> str:
    return as_text(constant(expression), expression.range)


def flag_of(expression: Expression) -> bool:
    return _primitive(constant(expression), BOOL, expression.range) is True


def constraints_of(expression: Expression) -> Constraints:
    return as_constraints(constant(expression), expression.range)


def at_most_one(blocks: Sequence[Block], diagnostics: Diagnostics) -> Block | None:
    for block in blocks[1:]:
        diagnostics.error(
            f"Duplicate {block.type} block",
            f"Only one is allowed here, and there is one at {blocks[0].header}.",
            block.header,
        )
    return blocks[0] if blocks else None


def no_effect(argument: Argument, diagnostics: Diagnostics) -> None:
    diagnostics.warning(
        "Override has no effect",
        f'OpenTofu does not let an override file set "{argument.name}", and so that both tools '
        "plan alike, neither do we. Set it in the original block.",
        argument.name_range,
    )


class BlockReader:
    """Reads one block. `layers` is a block followed by those that override it.

    If the spec has the escape block, the block is open: what the spec does not name is left in
    `rest`. Otherwise it is an error.
    """

    def __init__(self, layers: Sequence[Block], spec: BodySpec, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        self.labels = layers[0].labels
        self.range = layers[0].header
        content, self.rest = self._split(layers[0], spec)
        self.arguments = dict(content.arguments)
        self._layers = [content]
        for block in layers[1:]:
            self._override(block, replace(spec, required=frozenset()))

    def _split(self, block: Block, spec: BodySpec) -> tuple[Content, Body]:
        if ESCAPE not in spec.blocks:
            return block.body.content(spec, self.diagnostics), block.body
        content, rest = block.body.partial(spec, self.diagnostics)
        if content.blocks:
            escape = at_most_one([b for b in content.blocks if b.type == ESCAPE], self.diagnostics)
            if escape:
                rest = combine(rest, escape.body)
        return content, rest

    def _override(self, block: Block, spec: BodySpec) -> None:
        content, rest = self._split(block, spec)
        self.rest = override(self.rest, rest)
        self.arguments |= {n: a for n, a in content.arguments.items() if n != "depends_on"}
        self._layers.append(content)
        refused = [(b.type, b.header) for b in content.blocks if b.type in _NOT_OVERRIDABLE]
        depends_on = content.arguments.get("depends_on")
        if depends_on and as_list(depends_on.expression) != ():
            refused.append(("depends_on", depends_on.name_range))
        for name, range in refused:
            self.diagnostics.error(
                "Unsupported override",
                f'An override file cannot set "{name}". Write it in the original block.',
                range,
            )

    def keep_original(self, name: str) -> None:
        """Undoes any override of an argument for which OpenTofu drops overrides."""
        for layer in self._layers[1:]:
            if name in layer.arguments:
                no_effect(layer.arguments[name], self.diagnostics)
                self.arguments.pop(name, None)
        if name in self._layers[0].arguments:
            self.arguments[name] = self._layers[0].arguments[name]

    def expression(self, name: str) -> Expression | None:
        argument = self.arguments.get(name)
        return argument.expression if argument else None

    def required(self, name: str) -> Expression:
        if name not in self.arguments:
            # The body has reported it.
            raise DiagnosticError
        return self.arguments[name].expression

    def get(self, name: str, decode: Callable[[Expression], T], default: T) -> T:
        """Returns the argument decoded, or the default if it is missing or wrong."""
        if name in self.arguments:
            with collecting(self.diagnostics):
                return decode(self.arguments[name].expression)
        return default

    def each_layer(self, name: str) -> list[Expression]:
        return [c.arguments[name].expression for c in self._layers if name in c.arguments]

    def blocks(self, type: str) -> list[Block]:
        """Returns the nested blocks of a type. An override's blocks replace all earlier ones."""
        for content in reversed(self._layers):
            if content.blocks and (found := [b for b in content.blocks if b.type == type]):
                return found
        return []

    def single(self, type: str) -> Block | None:
        return at_most_one(self.blocks(type), self.diagnostics)

    def merged(self, type: str, spec: BodySpec) -> "BlockReader | None":
        """Reads a single nested block that overrides change argument by argument."""
        found = [
            at_most_one([b for b in content.blocks if b.type == type], self.diagnostics)
            for content in self._layers
        ]
        layers = [block for block in found if block]
        if not layers:
            return None
        if found[0] is None:
            layers.insert(0, replace(layers[0], body=EMPTY_BODY))
        return BlockReader(layers, spec, self.diagnostics)

    def refuse(self, reason: str, *names: str) -> None:
        """Reports any argument or block of these names."""
        for content in self._layers:
            if not (content.arguments or content.blocks):
                continue
            found = [(a.name, a.name_range) for a in content.arguments.values()]
            for name, range in found + [(b.type, b.header) for b in content.blocks]:
                if name in names:
                    self.diagnostics.error("Not allowed here", f'"{name}" {reason}.', range)

    def reserve(self, *names: str) -> None:
        self.refuse("is kept for later use by the language", *names)
