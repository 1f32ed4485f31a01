"""Writes one object's configuration as arguments and blocks."""

from collections.abc import Container, Iterator

from iac_core.genconfig.names import SecretVariables
from iac_core.genconfig.references import References
from iac_core.hcl.write.blocks import BlockCode, CallCode, Expr, string_code
from iac_core.hcl.write.values import value_text
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Change
from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.schema.objects import SINGULAR, members
from iac_core.values.json_strings import document_in, encoded
from iac_core.values.model import MappingValue, Null, ObjectValue, SequenceValue, Value
from iac_core.values.paths import step_key


class Speller:
    def __init__(
        self, change: Change, references: References, variables: SecretVariables, secrets: Secrets
    ) -> None:
        self._change = change
        self._references = references
        self._variables = variables
        self._secrets = secrets
        self.declared: list[BlockCode] = []
        """`declared` holds the variables that the written arguments refer to."""

    def block(
        self, type: str, labels: tuple[str, ...], schema: BlockSchema, config: Value
    ) -> BlockCode:
        assert isinstance(config, ObjectValue)
        blocks = [
            block
            for name, nested in sorted(schema.blocks.items())
            for block in self._blocks(name, nested, config.items[name])
        ]
        return BlockCode(
            type, labels, self._arguments(schema, config, {b.type for b in blocks}), blocks
        )

    def _blocks(self, name: str, nested: Nested, value: Value) -> Iterator[BlockCode]:
        for way, member in () if isinstance(value, Null) else members(nested, value):
            labels = (str(step_key(way[0])),) if nested.nesting is Nesting.MAP else ()
            block = self.block(name, labels, nested.schema, member)
            if nested.nesting is not Nesting.GROUP or block.arguments or block.blocks:
                yield block

    def _arguments(
        self, schema: BlockSchema, config: ObjectValue, as_blocks: Container[str] = ()
    ) -> dict[str, Expr]:
        return {
            name: self._argument(name, attribute, config.items[name])
            for name, attribute in sorted(schema.attributes.items(), key=_precedence)
            if name not in as_blocks and _is_set(attribute, config.items[name])
        }

    def _argument(self, name: str, attribute: Attribute, value: Value) -> Expr:
        if attribute.sensitive or attribute.write_only:
            return self._secret(name, value)
        nested = attribute.nested
        if nested is None:
            return self._value(name, value)

        def inside(member: Value) -> Expr:
            if isinstance(member, ObjectValue):
                return self._arguments(nested.schema, member)
            return "null"

        if nested.nesting in SINGULAR:
            return inside(value)
        if isinstance(value, MappingValue):
            return {key: inside(member) for key, member in sorted(value.items.items())}
        return [inside(member) for _, member in members(nested, value)]

    def _value(self, name: str, value: Value) -> Expr:
        if isinstance(value, SequenceValue):
            return [self._value(name, item) for item in value.items]
        if isinstance(value, MappingValue):
            if any(map(self._secrets.holds, value.items)):
                return self._secret(name, value)
            return {key: self._value(name, item) for key, item in sorted(value.items.items())}
        if not isinstance(value, str):
            return value_text(value)
        if reference := self._references.to(value, self._change, name):
            return reference
        if self._secrets.holds(value):
            return self._secret(name, value)
        document = document_in(value)
        if document is not None and encoded(document) == value:
            return CallCode("jsonencode", self._value(name, document))
        return string_code(value)

    def _secret(self, name: str, value: Value) -> str:
        address = self._change.address.instance
        key = "" if address.key is None else address.key
        variable = self._variables.declare(f"{address.resource.name}_{key}_{name}", value)
        self.declared.append(variable)
        return f"var.{variable.labels[0]}"


def _is_set(attribute: Attribute, value: Value) -> bool:
    """Tells whether to write an argument. A required secret is written even if it is null."""
    is_secret = attribute.sensitive or attribute.write_only
    return not isinstance(value, Null) or (attribute.required and is_secret)


def _precedence(entry: tuple[str, Attribute]) -> tuple[bool, bool, str]:
    name = entry[0]
    return name != "name", name == "tags", name
