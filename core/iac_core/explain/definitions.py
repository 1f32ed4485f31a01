"""Lists everything in a configuration that gives a value a name, in one shape."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import Mode, ModulePath, path_prefix
from iac_core.config.blocks import ProviderBlock, Repetition, Resource, Variable
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.config.variable_values import final_value
from iac_core.diagnostics import Range
from iac_core.evaluation.schemas import Schemas, resource_schema
from iac_core.hcl.nodes import Expression
from iac_core.schema.model import BlockSchema
from iac_core.schema.references import Found, expressions
from iac_core.values.model import Value
from iac_core.values.paths import Path, path_text

_MAKES_SENSITIVE = re.compile(r"\bsensitive\s*\(")
_CREDENTIAL = re.compile("key|pass|secret|token|credential")
"""Providers often leave these arguments of their own unmarked."""


class Definition(Struct, frozen=True, eq=False):
    """Represents a local, variable, output, `count`, `for_each` or resource argument."""

    module: ModuleNode
    name: str
    """The name is spelt as its module would refer to it."""
    subject: str
    """The subject is the same in every call of the module, since one edit changes them all."""
    range: Range
    written: tuple[Found, ...] = ()
    """Nested blocks have many expressions, each with its path within the argument."""
    value: Value | None = None
    """Only a root variable or a default, which has no expression, has a value here."""
    in_caller: bool = False
    """`in_caller` is True if the definition is evaluated where its module is called."""
    block: str = ""
    """`block` names the resource or provider that the definition is part of."""
    sensitive: bool = False
    is_repetition: bool = False

    @property
    def expression(self) -> Expression | None:
        """Returns the expression that gives the whole value, if there is only one."""
        plain = len(self.written) == 1 and not self.written[0][0]
        return self.written[0][1] if plain else None

    @property
    def is_input(self) -> bool:
        return self.value is not None and self.module.call is None

    @property
    def is_stored(self) -> bool:
        """Tells whether the state shows the value: in an argument, a key or a root output."""
        if self.block:
            return not self.block.startswith("provider.")
        return self.is_repetition or (self.module.call is None and self.name.startswith("output."))

    @property
    def depth(self) -> int:
        """Returns the depth of the module that the definition is written in."""
        return len(self.module.path) - self.in_caller

    @property
    def owner(self) -> str:
        return path_prefix(self.module.path) + self.block

    @property
    def label(self) -> str:
        return path_prefix(self.module.path) + self.name


class DefinitionIndex:
    def __init__(
        self, configuration: Configuration, schemas: Schemas, variables: Mapping[str, Value]
    ) -> None:
        self._named: dict[tuple[ModulePath, str], Definition] = {}
        self._repetitions: dict[tuple[ModulePath, str], Definition] = {}
        self.owners: list[str] = []
        """`owners` holds the label of each module and resource."""
        for node in configuration.modules.values():
            self.owners.append(path_prefix(node.path))
            found = [*_values(node), *_variables(node, variables)]
            for resource in node.module.resources.values():
                source = node.binding(resource.provider).address.source
                schema = resource_schema(schemas, source, resource.name, resource.range).block
                found += _arguments(node, resource, schema)
                self.owners.append(f"{path_prefix(node.path)}{resource.name}")
                self._add_repetition(node, str(resource.name), resource.repetition)
            for name, child in node.children.items():
                repetition = child.call.repetition if child.call else None
                self._add_repetition(node, f"module.{name}", repetition)
            self._named.update(((node.path, each.name), each) for each in found)
        self.settings = {
            address: list(
                _settings(
                    configuration.modules[address.path], block, schemas[address.source].provider
                )
            )
            for address, block in configuration.provider_blocks.items()
            if address.source in schemas
        }
        """`settings` holds the arguments of each provider block."""
        self.owners += {each.owner for found in self.settings.values() for each in found}

    def __iter__(self) -> Iterator[Definition]:
        yield from self._named.values()
        yield from self._repetitions.values()
        for settings in self.settings.values():
            yield from settings

    def named(self, path: ModulePath, name: str) -> Definition | None:
        return self._named.get((path, name))

    def repetition(self, path: ModulePath, block: str) -> Definition | None:
        return self._repetitions.get((path, block))

    def each_of(self, definition: Definition) -> Definition | None:
        """Returns what gives `each.value` where the definition is evaluated."""
        path = definition.module.path
        if definition.in_caller:
            return self.repetition(path[:-1], f"module.{path[-1]}")
        return self.repetition(path, definition.block)

    def _add_repetition(self, node: ModuleNode, block: str, repetition: Repetition | None) -> None:
        if repetition:
            name, owner = f"{block}.{repetition.kind}", "" if block.startswith("module.") else block
            found = _expression(node, name, repetition.expression, block=owner)
            self._repetitions[node.path, block] = replace(found, is_repetition=True)


def subject_in(node: ModuleNode, name: str) -> str:
    return f"{name} in {node.module.folder}" if node.call else name


def _expression(
    node: ModuleNode, name: str, expression: Expression, *, sensitive: bool = False, block: str = ""
) -> Definition:
    written: tuple[Found] = (((), expression, frozenset()),)
    secret = sensitive or _makes_sensitive(expression)
    subject = subject_in(node, name)
    return Definition(node, name, subject, expression.range, written, block=block, sensitive=secret)


def _makes_sensitive(expression: Expression) -> bool:
    return bool(_MAKES_SENSITIVE.search(expression.range.text))


def _values(node: ModuleNode) -> Iterator[Definition]:
    for name, local in node.module.locals.items():
        yield _expression(node, f"local.{name}", local.expression)
    for name, output in node.module.outputs.items():
        secret = output.sensitive or output.ephemeral
        yield _expression(node, f"output.{name}", output.expression, sensitive=secret)


def _variables(node: ModuleNode, given: Mapping[str, Value]) -> Iterator[Definition]:
    for variable in node.module.variables.values():
        name, secret = f"var.{variable.name}", variable.sensitive or variable.ephemeral
        if node.parent and node.call and (argument := node.call.arguments.get(variable.name)):
            expression = argument.expression
            yield Definition(
                node,
                name,
                subject_in(node.parent, f"module.{node.call.name}.{variable.name}"),
                expression.range,
                (((), expression, frozenset()),),
                in_caller=True,
                sensitive=secret or _makes_sensitive(expression),
            )
        elif (
            value := _given(variable, None if node.call else given.get(variable.name))
        ) is not None:
            subject = subject_in(node, f"the default of {name}") if node.call else name
            yield Definition(node, name, subject, variable.range, value=value, sensitive=secret)


def _given(variable: Variable, value: Value | None) -> Value | None:
    """Returns a root variable's value, or None for an ephemeral one, which no plan holds."""
    if value is None and variable.default is None:
        return None
    return final_value(variable, value, variable.range)


def _arguments(node: ModuleNode, resource: Resource, schema: BlockSchema) -> Iterator[Definition]:
    arguments: dict[str, list[Found]] = defaultdict(list)
    for found in expressions(resource.body, schema):
        arguments[str(found[0][0])].append(found)
    block, ephemeral = str(resource.name), resource.name.mode is Mode.EPHEMERAL
    for argument, all_found in arguments.items():
        name = f"{block}.{argument}"
        written = tuple((path[1:], each, bound) for path, each, bound in all_found)
        secret = ephemeral or any(
            _takes_secret(schema, path) or _makes_sensitive(each) for path, each, _ in all_found
        )
        place = written[0][1].range
        yield Definition(
            node, name, subject_in(node, name), place, written, block=block, sensitive=secret
        )


def _settings(
    node: ModuleNode, provider: ProviderBlock, schema: BlockSchema
) -> Iterator[Definition]:
    block = ".".join(filter(None, ("provider", provider.name, provider.alias)))
    for path, expression, bound in expressions(provider.body, schema):
        name = f"{block}.{path_text(path)}"
        secret = _takes_secret(schema, path) or bool(_CREDENTIAL.search(str(path[-1])))
        found = _expression(node, name, expression, sensitive=secret, block=block)
        yield replace(found, written=(((), expression, bound),))


def _takes_secret(schema: BlockSchema, path: Path) -> bool:
    """Tells whether a path is secret. An attribute written as blocks is so wholly or not at all."""
    name = str(path[0])
    attribute, nested = schema.attributes.get(name), schema.children.get(name)
    if attribute is None:
        return nested is not None and len(path) > 1 and _takes_secret(nested.schema, path[1:])
    inside = nested is not None and (nested.schema.has_sensitive or nested.schema.has_write_only)
    return attribute.sensitive or attribute.write_only or inside
