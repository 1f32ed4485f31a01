"""A backend as the configuration and `-backend-config` declare it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from iac_core.backends.arguments import arguments_of
from iac_core.backends.local.storage import LocalStorage
from iac_core.backends.protocol import Storage
from iac_core.config.options import Options, conform, conform_all
from iac_core.diagnostics import Range, Source, error, raising
from iac_core.hcl.body import Argument, Block, Body, BodySpec
from iac_core.hcl.eval.context import Context
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.syntax.files import parse_expression, parse_file, read_source
from iac_core.masking.outlines import outlined
from iac_core.values.model import HAS_UNKNOWN, MARKS, ObjectValue, Value, flags_of
from iac_core.values.types import PRIMITIVES, ObjectType


class Declaration(Struct, frozen=True):
    type: str
    settings: ObjectValue
    range: Range | None = None

    @staticmethod
    def of(type: str, settings: Mapping[str, Value], range: Range | None = None) -> "Declaration":
        return Declaration(type, conform_all(settings, arguments_of(type, range), range), range)

    @staticmethod
    def read(block: Block, context: Context) -> "Declaration":
        type = block.labels[0] if block.labels else block.type
        settings = _evaluate_body(block.body, arguments_of(type, block.header), context)
        return Declaration.of(type, settings, block.header)

    def overridden(self, overrides: Sequence[str], folder: Path, context: Context) -> "Declaration":
        """Each is `name=value`, or the name of a file of arguments."""
        settings, arguments = dict(self.settings.items), self.settings.type
        for override in filter(None, overrides):
            name, equals, text = override.partition("=")
            if equals:
                settings[name.strip()] = _flag_value(name.strip(), text, arguments, context)
            else:
                source = read_source(folder / override, override)
                with outlined(source):
                    settings |= _evaluate_body(parse_file(source, cached=False), arguments, context)
        return Declaration.of(self.type, settings, self.range)

    def same_as(self, other: "Declaration") -> bool:
        return (self.type, self.settings) == (other.type, other.settings)

    def connect(self, folder: Path, environ: Mapping[str, str]) -> Storage:
        options = Options(f"the {self.type} backend", self.settings.items, environ, self.range)
        match self.type:
            case "s3":
                from iac_core.backends.s3.storage import S3Storage

                return S3Storage(options, folder)
            case "pg":
                from iac_core.backends.pg.storage import PostgresStorage

                return PostgresStorage(options)
            case "http":
                from iac_core.backends.http.storage import HttpStorage

                return HttpStorage(options)
        return LocalStorage(folder, options.text("path"), options.text("workspace_dir"))


def _evaluate_body(body: Body, arguments: ObjectType, context: Context) -> dict[str, Value]:
    with raising() as diagnostics:
        content = body.content(BodySpec(frozenset(arguments.attributes)), diagnostics)
    return {
        name: conform(name, _evaluate(argument, context), arguments, argument.range)
        for name, argument in content.arguments.items()
    }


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
