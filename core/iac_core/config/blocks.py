"""Defines the decoded blocks of a module. Each `range` is the block's header."""

from typing import Literal

from msgspec import Struct

from iac_core.addresses.resources import ActionEvent, ResourceName, Target
from iac_core.config.versions import Constraints
from iac_core.diagnostics import Diagnostic, Range
from iac_core.hcl.body import Argument, Body
from iac_core.hcl.eval.type_constraints import TypeConstraint
from iac_core.hcl.nodes import Expression, Traversal
from iac_core.values.model import Value
from iac_core.values.paths import Path
from iac_core.values.types import DYNAMIC


class Condition(Struct, frozen=True, eq=False):
    condition: Expression
    error_message: Expression
    range: Range


class Repetition(Struct, frozen=True, eq=False):
    kind: Literal["count", "for_each", "enabled"]
    expression: Expression


class Variable(Struct, frozen=True, eq=False):
    """Describes a `variable` block, with its overrides applied."""

    name: str
    range: Range
    constraint: TypeConstraint
    default: Value | None = None
    """The default is already converted to the type. It is None if the variable is required."""
    parses_text: bool = False
    """If this is set, text from `-var` or the environment is an expression, not a string."""
    nullable: bool = True
    sensitive: bool = False
    ephemeral: bool = False
    deprecated: str = ""
    description: str = ""
    validations: tuple[Condition, ...] = ()
    const: bool | None = None
    """True demands a value that static evaluation can find, and False forbids it to look."""


class Local(Struct, frozen=True, eq=False):
    name: str
    range: Range
    expression: Expression


class Output(Struct, frozen=True, eq=False):
    name: str
    range: Range
    expression: Expression
    sensitive: bool = False
    ephemeral: bool = False
    deprecated: str = ""
    description: str = ""
    depends_on: tuple[Traversal, ...] = ()
    preconditions: tuple[Condition, ...] = ()
    constraint: TypeConstraint = TypeConstraint(DYNAMIC)
    assumes: bool = False
    """A plan may know the value only on trust, so its apply evaluates it again."""


class ProviderReference(Struct, frozen=True, eq=False):
    """Names a provider configuration by its local name, as in `aws.east[each.key]`."""

    name: str
    range: Range
    alias: str = ""
    key: Expression | None = None
    written: bool = True
    """`written` is False if a resource's type implies the provider."""

    def __str__(self) -> str:
        return f"{self.name}.{self.alias}" if self.alias else self.name


class RequiredProvider(Struct, frozen=True, eq=False):
    name: str
    range: Range
    source: str = ""
    constraints: Constraints = Constraints()
    aliases: tuple[str, ...] = ()


class ProviderBlock(Struct, frozen=True, eq=False):
    name: str
    range: Range
    body: Body
    alias: str = ""
    instances: dict[str, Value] | None = None
    """`instances` holds `each.value` by key, if the block has `for_each`."""
    for_each: Expression | None = None
    not_static: tuple[Diagnostic, ...] = ()
    """This says why `for_each` has no `instances` yet. Only a plan in rounds accepts that."""
    constraints: Constraints = Constraints()
    is_empty: bool = False
    """An empty block in a child module gives way to a configuration that is passed in."""


class Provisioner(Struct, frozen=True, eq=False):
    type: str
    range: Range
    body: Body
    on_destroy: bool = False
    continues: bool = False
    connection: tuple[Argument, ...] = ()
    """The resource's arguments come first. The provisioner's own follow, and win over them."""


class Trigger(Struct, frozen=True, eq=False):
    """Represents one entry of `replace_triggered_by`."""

    range: Range
    resource: ResourceName
    key: Expression | None = None
    path: Path = ()
    rest: tuple[str | Expression, ...] = ()
    """`rest` holds the names and keys after `path`, from the first key that is not a constant."""


class ActionReference(Struct, frozen=True, eq=False):
    range: Range
    action: ResourceName
    key: Expression | None = None


class ActionTrigger(Struct, frozen=True, eq=False):
    range: Range
    events: tuple[ActionEvent, ...]
    actions: tuple[ActionReference, ...]
    condition: Expression | None = None


class Resource(Struct, frozen=True, eq=False):
    """Describes a `resource`, `data`, `ephemeral` or `action` block."""

    name: ResourceName
    range: Range
    body: Body
    """The body does not include the meta-arguments."""
    provider: ProviderReference
    """The provider is the one written, or else the one that the type's prefix implies."""
    repetition: Repetition | None = None
    depends_on: tuple[Traversal, ...] = ()
    preconditions: tuple[Condition, ...] = ()
    postconditions: tuple[Condition, ...] = ()
    provisioners: tuple[Provisioner, ...] = ()
    create_before_destroy: bool | None = None
    prevent_destroy: bool | Expression = False
    ignore_changes: tuple[Traversal, ...] | Literal["all"] = ()
    replace_triggered_by: tuple[Trigger, ...] = ()
    action_triggers: tuple[ActionTrigger, ...] = ()
    check: str = ""
    """`check` names the `check` block that this data source is written in."""
    destroy: bool = True
    """If this is False, an object is forgotten wherever it would be destroyed."""


class ModuleCall(Struct, frozen=True, eq=False):
    name: str
    range: Range
    source: Expression
    version: Expression | None
    arguments: dict[str, Argument]
    repetition: Repetition | None = None
    depends_on: tuple[Traversal, ...] = ()
    providers: tuple[tuple[ProviderReference, ProviderReference], ...] | None = None
    """Each pair is a provider's name in the child, and what the parent passes for it."""
    ignore_nested_deprecations: bool = False


class Check(Struct, frozen=True, eq=False):
    name: str
    range: Range
    assertions: tuple[Condition, ...]


class Moved(Struct, frozen=True, eq=False):
    """Both addresses of a `moved` block are relative to the module that holds it."""

    range: Range
    source: Target
    destination: Target


class Removed(Struct, frozen=True, eq=False):
    range: Range
    target: Target
    """The target is relative to the module that holds the block, and has no keys."""
    destroy: bool = False
    provisioners: tuple[Provisioner, ...] = ()


class Import(Struct, frozen=True, eq=False):
    """In an `import` block the keys in `to` are expressions, or None for a step without one."""

    range: Range
    modules: tuple[tuple[str, Expression | None], ...]
    resource: ResourceName
    key: Expression | None
    to_range: Range
    id: Expression | None = None
    identity: Expression | None = None
    for_each: Expression | None = None
    provider: ProviderReference | None = None
