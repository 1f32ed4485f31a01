"""A random configuration, as data that is easy to edit. An item refers only to those before it."""

from msgspec import Struct, field


class Link(Struct):
    target: str
    how: str
    """`value`, `force`, `local`, `depends_on`, `trigger`, `condition`, `keys` or `late`.

    A `late` link makes the item's keys unknown for as long as what it reads is.
    """
    attribute: str = "id"
    picks: bool = False
    """It names one instance by a constant key, or one output of a module."""


class Item(Struct, kw_only=True):
    name: str
    kind: str = "resource"
    """`resource`, `data`, `module`, `output` or `check`."""
    keys: int | tuple[str, ...] | bool | None = None
    """The value of `count`, `for_each` or `enabled`."""
    value: int = 0
    force: int = 0
    links: list[Link] = field(default_factory=list)
    traits: set[str] = field(default_factory=set)
    body: "Layout | None" = None

    @property
    def suffixes(self):
        """Of the addresses of its instances."""
        if isinstance(self.keys, tuple):
            return [f'["{key}"]' for key in self.keys]
        if type(self.keys) is int:
            return [f"[{index}]" for index in range(self.keys)]
        return [] if self.keys is False else [""]

    @property
    def is_keyed(self):
        return self.keys is not None and not isinstance(self.keys, bool)


class Layout(Struct):
    items: list[Item] = field(default_factory=list)
    moved: list[tuple[str, str, str]] = field(default_factory=list)
    """Kind, old name and new name. A name may have a key, and a call before it: `m1[0]/r2`."""
    removed: list[tuple[str, str, bool]] = field(default_factory=list)
    """Kind, name, and whether to destroy."""

    def named(self, name):
        return next(item for item in self.items if item.name == name)

    def everywhere(self, path=()):
        """Each module's layout, with the calls that lead to it."""
        yield path, self
        for item in self.items:
            if item.body:
                yield from item.body.everywhere((*path, item))

    def mend(self):
        """Drops the links that an edit has left pointing forwards, or at nothing."""
        earlier = set()
        for item in self.items:
            item.links = [link for link in item.links if link.target in earlier]
            earlier.add(item.name)
