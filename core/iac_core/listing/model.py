"""Defines what `query` and `discover` are asked, and what they find. It is light to import."""

from collections.abc import Callable, Mapping
from functools import cached_property

from msgspec import Struct, json

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ResourceName
from iac_core.diagnostics import Diagnostic
from iac_core.values.json_codec import to_plain
from iac_core.values.model import NULL, Null, ObjectValue, Value

PATIENCE = 30.0
"""A provider that is silent for this many seconds about one type or object is given up on."""


class Found(Struct, frozen=True, eq=False, dict=True):
    """Represents an object that a provider has listed."""

    type: str
    provider: ProviderAddress
    identity: ObjectValue
    display_name: str = ""
    value: Value = NULL
    """`value` is the object with its marks, if the provider was asked to include it."""
    parent: "Found | None" = None
    managed_by: str = ""
    """`managed_by` says what has the object already: an address, and its root if another."""

    @cached_property
    def identity_text(self) -> str:
        """Spells the identity as `name=value` pairs, as Terraform does."""
        pairs = sorted(self.identity.items.items())
        return ",".join(f"{name}={_text(value)}" for name, value in pairs)

    @property
    def key(self) -> tuple[str, str]:
        """Two listings of one object have the same key."""
        return self.type, self.identity_text

    def attribute(self, name: str) -> str:
        """Returns a string of the identity or the object that is no secret, or else nothing."""
        for holder in (self.identity, self.value):
            text = holder.items.get(name) if isinstance(holder, ObjectValue) else None
            if isinstance(text, str):
                return text
        return ""


def _text(value: Value) -> str:
    if isinstance(value, Null):
        return "<null>"
    return value if isinstance(value, str) else json.encode(to_plain(value)).decode()


class TypeListed(Struct, frozen=True):
    """Says that a type's listing has ended."""

    type: str
    problem: str = ""
    """`problem` says why some or all of the type's objects may be missing."""
    was_tried: bool = True


class TypesChosen(Struct, frozen=True):
    """Says which types are about to be listed. Each gets one `TypeListed`."""

    types: tuple[str, ...]


ListingNews = TypesChosen | Found | TypeListed


class DiscoverRequest(Struct, frozen=True):
    """The flags of `discover`."""

    types: tuple[str, ...] = ()
    """With no types, all that can be listed are."""
    generate_config_out: str = ""
    """If this names a file, the result has a draft of it. Nothing is written."""
    patience: float = PATIENCE
    overlay: Mapping[str, str] = {}
    """Configuration files that exist only in memory, by name."""
    on_progress: Callable[[ListingNews], None] = lambda news: None
    """Is told of each object and type. It is called on the runtime's thread."""


class Drafted(Struct, frozen=True):
    """Holds the code that adopts one object."""

    found: Found
    name: ResourceName
    resource: str
    import_block: str
    value: Value
    """`value` is the object as it was imported, with its marks."""
    changes: bool
    """`changes` says that no argument removes some difference, so the plan does more."""


class ImportDraft(Struct, frozen=True):
    """Holds the `import` and `resource` blocks for many objects."""

    adopted: tuple[Drafted, ...] = ()
    left_out: tuple[tuple[Found, str], ...] = ()
    """These objects get no code, each for the reason given."""
    variables: tuple[str, ...] = ()
    """The draft declares these sensitive variables in place of secrets."""
    answers: Mapping[str, str] = {}
    """`answers` holds the secrets that the providers gave out, as `Settings.answers` takes them."""

    @property
    def text(self) -> str:
        return "\n".join(f"{each.import_block}\n{each.resource}" for each in self.adopted)


class Discovered(Struct, frozen=True):
    """The result of `discover`."""

    objects: tuple[Found, ...]
    """These objects are managed by no root."""
    managed: int
    """`managed` counts the objects that were left out because a root has them."""
    types: tuple[TypeListed, ...]
    draft: ImportDraft | None
    diagnostics: tuple[Diagnostic, ...]


class ListResult(Struct, frozen=True):
    """Holds what one instance of a `list` block found."""

    address: str
    type: str
    config: Value
    """`config` has its marks, and is null if the block has no `config` block."""
    identity_version: int
    objects: tuple[Found, ...]
    names: tuple[str, ...]
    """`names` holds the name that generated code gives each object."""


class Queried(Struct, frozen=True):
    """The result of `query`. If a list failed, it still holds the others."""

    lists: tuple[ListResult, ...]
    draft: ImportDraft | None
    diagnostics: tuple[Diagnostic, ...]


class IdentityPart(Struct, frozen=True):
    name: str
    required: bool
    description: str


class TypeGuide(Struct, frozen=True):
    """Says how to find an object of a resource type."""

    can_be_listed: bool
    identity: tuple[IdentityPart, ...]
    """`identity` is empty if the provider imports the type only by id."""
    required: tuple[str, ...]
    """`required` names the resource's required arguments."""
