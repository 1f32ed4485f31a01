"""A state is shown as a tree of modules, resources and outputs."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import ROOT, ObjectAddress, Target
from iac_core.api import Mask
from iac_core.state.model import State
from iac_core.values.model import Value
from iac_core.values.parts import marked_parts
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.view import DiffLine, View
from iac_tui.present.diff.whole import named_diff, object_diff
from iac_tui.present.objects import object_body, object_title
from iac_tui.present.plan.details import listing
from iac_tui.present.text.addresses import address_text
from iac_tui.present.text.lines import Line, Role, Span, counted, plain

_ALL = View(unfold_all=True, whole=True)


class Entry(Struct, frozen=True, eq=False):
    """An entry is an object, an output, or a group of them."""

    name: str
    """The name is whole, and masked."""
    label: str
    key: str
    depth: int = 0
    target: Target | None = None
    address: ObjectAddress | None = None
    output: str = ""
    children: "tuple[Entry, ...]" = ()
    is_open: bool = True


class StateTree:
    def __init__(
        self,
        state: State,
        values: Mapping[ObjectAddress, Value],
        secrets: Mask,
        workspace: str,
        protected_name: str,
    ) -> None:
        self.workspace = workspace
        self.protected_name = protected_name
        """This is the root's name if the root is protected, and is empty otherwise."""
        self.state = state
        self.secrets = secrets
        self._values = values
        self._dependents = _dependents(state)
        self._texts: dict[str, str] = {}
        self._entries = [*self._modules(), *self._outputs()]

    def rows(self, search: str, toggled: frozenset[str]) -> list[Entry]:
        """A search opens what it finds. It reads every value, so it is for a worker thread."""
        words = search.casefold().split()
        return list(
            _in_sight(self._matching(self._entries, words) if words else self._entries, toggled)
        )

    def line(self, entry: Entry) -> tuple[Line, Line]:
        """Gives an entry's label, and a note for the right-hand edge."""
        indent = Span("  " * entry.depth)
        if entry.children:
            fold = Span("▾ " if entry.is_open else "▸ ", Role.MUTED)
            role = Role.PLAIN if entry.target and entry.target.resource else Role.HEADING
            count = Span(f"{sum(1 for _ in _leaves(entry)):,}", Role.MUTED)
            return (indent, fold, Span(entry.label, role)), (count,)
        tainted = entry.address is not None and self.state.objects[entry.address].tainted
        return (indent, Span(f"  {entry.label}")), (Span("tainted" * tainted, Role.WARNING),)

    def details(self, entry: Entry, view: View) -> list[DiffLine]:
        if entry.output:
            stored = self.state.outputs[entry.output]
            value = stored.marked
            return named_diff(entry.output, value, value, Redaction(self.secrets), view)
        if entry.address is None:
            return listing(list(_leaves(entry)), lambda leaf: (Span(leaf.name),), view)
        address = entry.address
        needers = self._dependents.get(str(address.instance.config), ())
        stored_object, value = self.state.objects[address], self._values[address]
        return object_body(stored_object, value, self.secrets, view, list(needers))

    def title(self, entry: Entry) -> Line:
        if entry.address is None:
            return (Span(entry.name, Role.HEADING),)
        return object_title(entry.address, self.state.objects[entry.address], self.secrets)

    @property
    def summary(self) -> str:
        state = self.state
        return f"{counted(len(state.objects), 'object')} · serial {state.serial}"

    def _modules(self) -> Iterator[Entry]:
        addresses = sorted(self.state.objects, key=ObjectAddress.order)
        for module, inside in groupby(addresses, lambda address: address.instance.module):
            blocks = groupby(inside, lambda address: address.instance.resource)
            entries = [self._block(list(objects), bool(module.steps)) for _, objects in blocks]
            if module.steps:
                name = self.secrets.mask(str(module))
                yield Entry(name, name, str(module), 0, Target(module), children=tuple(entries))
            else:
                yield from entries

    def _block(self, addresses: list[ObjectAddress], depth: int) -> Entry:
        if len(addresses) == 1:
            return self._object(addresses[0], depth)
        whole = replace(addresses[0].instance, key=None)
        children = tuple(self._object(address, depth + 1) for address in addresses)
        entry = self._object(ObjectAddress(whole), depth)
        return replace(entry, key=f"all {whole}", address=None, children=children, is_open=False)

    def _object(self, address: ObjectAddress, depth: int) -> Entry:
        instance = address.instance
        local = replace(address, instance=replace(instance, module=ROOT))
        name, label = (address_text(each, self.secrets) for each in (address, local))
        target = (
            None if address.deposed else Target(instance.module, instance.resource, instance.key)
        )
        return Entry(name, label, str(address), depth, target, address)

    def _outputs(self) -> Iterator[Entry]:
        outputs = tuple(
            Entry(f"output.{name}", name, f"output {name}", 1, output=name)
            for name in sorted(self.state.outputs)
        )
        if outputs:
            yield Entry("Outputs", "Outputs", "all outputs", children=outputs)

    def _matching(self, entries: Iterable[Entry], words: list[str]) -> list[Entry]:
        found = []
        for entry in entries:
            if children := self._matching(entry.children, words):
                found.append(replace(entry, children=tuple(children), is_open=True))
            elif not entry.children and all(map(self._text(entry).__contains__, words)):
                found.append(entry)
        return found

    def _text(self, entry: Entry) -> str:
        """The text is masked, so that a search cannot be used to guess at a secret."""
        if entry.key not in self._texts:
            lines = self._listing(entry)
            self._texts[entry.key] = "\n".join([entry.name, *lines]).casefold()
        return self._texts[entry.key]

    def _listing(self, entry: Entry) -> Iterator[str]:
        if entry.address is None:
            lines = self.details(entry, _ALL)
        else:
            value = self._values[entry.address]
            lines = object_diff(value, value, Redaction(self.secrets, marked_parts(value)), _ALL)
        return (plain(each.line) for each in lines)


def _dependents(state: State) -> dict[str, dict[str, None]]:
    """Gives the blocks that need each block, in order."""
    found: dict[str, dict[str, None]] = {}
    blocks = {(at.instance.config, stored.dependencies) for at, stored in state.objects.items()}
    for name, dependencies in sorted((str(block), needs) for block, needs in blocks):
        for dependency in dependencies:
            found.setdefault(dependency, {})[name] = None
    return found


def _leaves(entry: Entry) -> Iterator[Entry]:
    if not entry.children:
        yield entry
    for child in entry.children:
        yield from _leaves(child)


def _in_sight(entries: Iterable[Entry], toggled: frozenset[str]) -> Iterator[Entry]:
    for entry in entries:
        shown = replace(entry, is_open=not entry.is_open) if entry.key in toggled else entry
        yield shown
        if shown.is_open:
            yield from _in_sight(shown.children, toggled)
