"""Defines the schemas of providers, resources, identities and functions."""

from collections.abc import Mapping
from enum import Enum
from functools import cached_property

from msgspec import Struct

from iac_core.values.types import DYNAMIC, ObjectType, Type, list_of, map_of, object_of, set_of


class Nesting(Enum):
    SINGLE = "single"
    GROUP = "group"
    LIST = "list"
    SET = "set"
    MAP = "map"

    def around(self, element: Type) -> Type:
        match self:
            case Nesting.LIST:
                return list_of(element)
            case Nesting.SET:
                return set_of(element)
            case Nesting.MAP:
                return map_of(element)
        return element


class Nested(Struct, frozen=True, eq=False):
    """Describes a type of nested block, or the inside of an attribute with attributes."""

    nesting: Nesting
    schema: "BlockSchema"
    min_items: int = 0
    max_items: int = 0

    @property
    def block_type(self) -> Type:
        """Blocks that may differ in type make a tuple or an object, not a list or a map."""
        element = self.schema.type
        if element.has_dynamic and self.nesting in (Nesting.LIST, Nesting.MAP):
            return DYNAMIC
        return self.nesting.around(element)


class Attribute(Struct, frozen=True, eq=False):
    type: Type
    """With `nested`, this is the type that the nested attributes imply."""
    required: bool = False
    optional: bool = False
    computed: bool = False
    sensitive: bool = False
    write_only: bool = False
    deprecated: bool = False
    nested: Nested | None = None
    description: str = ""
    markdown: bool = False
    deprecation: str = ""
    """The provider may say what to use in place of something that is `deprecated`."""


class BlockSchema(Struct, frozen=True, eq=False, dict=True):
    attributes: Mapping[str, Attribute] = {}
    blocks: Mapping[str, Nested] = {}
    deprecated: bool = False
    description: str = ""
    markdown: bool = False
    deprecation: str = ""

    @cached_property
    def type(self) -> ObjectType:
        attributes = {name: attribute.type for name, attribute in self.attributes.items()}
        return object_of(attributes | {name: b.block_type for name, b in self.blocks.items()})

    @cached_property
    def children(self) -> Mapping[str, Nested]:
        """Returns the nested blocks and the nested attributes, by name."""
        inside = {name: a.nested for name, a in self.attributes.items() if a.nested}
        return {**inside, **self.blocks}

    @cached_property
    def computed(self) -> tuple[str, ...]:
        return tuple(name for name, a in self.attributes.items() if a.computed)

    @cached_property
    def has_computed(self) -> bool:
        return bool(self.computed) or any(c.schema.has_computed for c in self.children.values())

    @cached_property
    def has_sensitive(self) -> bool:
        return any(a.sensitive for a in self.attributes.values()) or any(
            child.schema.has_sensitive for child in self.children.values()
        )

    @cached_property
    def has_write_only(self) -> bool:
        return any(a.write_only for a in self.attributes.values()) or any(
            child.schema.has_write_only for child in self.children.values()
        )


class IdentitySchema(Struct, frozen=True, eq=False):
    """An identity's attributes are `required` or `optional` for an import."""

    version: int
    block: BlockSchema


class ResourceSchema(Struct, frozen=True, eq=False):
    block: BlockSchema
    version: int = 0


class FunctionParameter(Struct, frozen=True):
    name: str
    type: Type
    allow_null: bool = False
    allow_unknown: bool = False
    description: str = ""


class FunctionSchema(Struct, frozen=True):
    parameters: tuple[FunctionParameter, ...]
    variadic: FunctionParameter | None
    returns: Type
    summary: str = ""
    description: str = ""
    deprecation: str = ""


class ProviderSchema(Struct, frozen=True, eq=False):
    """Holds all of a provider's schemas. Each may be decoded only when it is asked for."""

    provider: BlockSchema
    resources: Mapping[str, ResourceSchema] = {}
    data_sources: Mapping[str, ResourceSchema] = {}
    ephemeral_resources: Mapping[str, ResourceSchema] = {}
    identities: Mapping[str, IdentitySchema] = {}
    functions: Mapping[str, FunctionSchema] = {}
    provider_meta: BlockSchema | None = None
    plans_destroy: bool = False
    moves_state: bool = False
    actions: Mapping[str, ResourceSchema] = {}
    lists: Mapping[str, ResourceSchema] = {}
    """`lists` has the schema of the `config` block for each resource type that can be listed."""
