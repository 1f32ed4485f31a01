"""A declaration is a backend as the configuration and `-backend-config` give it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from iac_core.backends.backend_types import backend_type
from iac_core.backends.protocol import Storage
from iac_core.config.options import Options, conform, conform_all
from iac_core.diagnostics import Range, Source, error, raising
from iac_core.hcl.body import Argument, Block, Body, BodySpec
from iac_core.hcl.eval.context import Context
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.syntax.files import parse_expression, parse_file, read_source
from iac_core.masking.variable_files import hiding_values
from iac_core.values.model import (
    HAS_UNKNOWN,
    MARKS,
    NULL,
    ListValue,
    MappingValue,
    Null,
    ObjectValue,
    SequenceValue,
    TupleValue,
    Value,
    flags_of,
)
from iac_core.values.types import PRIMITIVES, ListType, ObjectType, list_of


class Declaration(Struct, frozen=True):
    type: str
    settings: ObjectValue
    range: Range | None = None

    @staticmethod
    def of(type: str, settings: Mapping[str, Value], range: Range | None = None) -> "Declaration":
        arguments = backend_type(type, range).arguments
        blocks = {
            name: _conform_blocks(name, settings.get(name, NULL), element, range)
            for name, element in block_types(arguments).items()
        }
        return Declaration(type, conform_all({**settings, **blocks}, arguments, range), range)

    @staticmethod
    def read(block: Block, context: Context) -> "Declaration":
        type = block.labels[0] if block.labels else block.type
        settings = _evaluate_body(block.body, backend_type(type, block.header).arguments, context)
        return Declaration.of(type, settings, block.header)

    def overridden(self, overrides: Sequence[str], folder: Path, context: Context) -> "Declaration":
        """Each override is `name=value`, or the name of a file of arguments."""
        settings, arguments = dict(self.settings.items), self.settings.type
        for override in filter(None, overrides):
            name, equals, text = override.partition("=")
            if equals:
                settings[name.strip()] = _flag_value(name.strip(), text, arguments, context)
            else:
                source = read_source(folder / override, override)
                with hiding_values(source):
                    settings |= _evaluate_body(parse_file(source, cached=False), arguments, context)
        return Declaration.of(self.type, settings, self.range)

    def same_as(self, other: "Declaration") -> bool:
        return (self.type, self.settings) == (other.type, other.settings)

    def options(self, environ: Mapping[str, str]) -> Options:
        return Options(f"the {self.type} backend", self.settings.items, environ, self.range)

    def connect(self, folder: Path, environ: Mapping[str, str]) -> Storage:
        return backend_type(self.type).connect(self.options(environ), folder)


def block_types(arguments: ObjectType) -> dict[str, ObjectType]:
    return {
        name: type.element
        for name, type in arguments.attributes.items()
        if isinstance(type, ListType) and isinstance(type.element, ObjectType)
    }


def _conform_blocks(name: str, value: Value, type: ObjectType, range: Range | None) -> Value:
    """No block at all is an empty list, as in the settings that OpenTofu hashes."""
    given = () if isinstance(value, Null) else (value,)
    blocks = []
    for block in value.items if isinstance(value, SequenceValue) else given:
        if not isinstance(block, MappingValue):
            raise error("Invalid argument", f'"{name}" must be a list of objects.', range)
        blocks.append(conform_all(block.items, type, range))
    return ListValue(list_of(type), blocks)


def _evaluate_body(body: Body, arguments: ObjectType, context: Context) -> dict[str, Value]:
    nested = block_types(arguments)
    spec = BodySpec(
        frozenset(arguments.attributes.keys() - nested), blocks=dict.fromkeys(nested, ())
    )
    with raising() as diagnostics:
        content = body.content(spec, diagnostics)
    settings = {
        name: conform(name, _evaluate(argument, context), arguments, argument.range)
        for name, argument in content.arguments.items()
    }
    for name, type in nested.items():
        if bodies := [block.body for block in content.blocks if block.type == name]:
            settings[name] = TupleValue(
                [ObjectValue(_evaluate_body(b, type, context)) for b in bodies]
            )
    return settings


def _evaluate(argument: Argument, context: Context) -> Value:
    value = evaluate(argument.expression, context)
    if flags_of(value) & MARKS:
        raise error(
            "Secret value in a backend",
            f'"{argument.name}" is sensitive or ephemeral, but init stores a backend\'s settings '
            "in plain text. Give credentials in the backend's environment variables.",
            argument.range,
        )
    if flags_of(value) & HAS_UNKNOWN:
        detail = f'"{argument.name}" must be known before anything is planned.'
        raise error("Unknown value in a backend", detail, argument.range)
    return value


def _flag_value(name: str, text: str, arguments: ObjectType, context: Context) -> Value:
    type = arguments.attributes.get(name)
    if type is None or type in PRIMITIVES:
        return conform(name, text, arguments)
    expression = parse_expression(Source(f"-backend-config={name}", text))
    return _evaluate(Argument(name, expression, expression.range, expression.range), context)
