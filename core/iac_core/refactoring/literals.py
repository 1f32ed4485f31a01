"""Follows a part of a resource's configuration back to the literals that may have given it.

It evaluates nothing but constants, so it offers every branch, and a plan picks the right one.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path as FilePath

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Key
from iac_core.config.files import is_override
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.hcl import nodes
from iac_core.hcl.nodes import Expression
from iac_core.refactoring.drift import ANY
from iac_core.refactoring.source.editor import Editor
from iac_core.refactoring.source.outline import Section, entry_of, inside, key_name
from iac_core.refactoring.source.uses import iterator_of
from iac_core.values.paths import Index, Path, step_key

_CONVERSIONS = ("tomap", "tolist", "toset", "tostring", "tonumber", "tobool")
_CHOICES = ("try", "coalesce", "coalescelist")
_MOST_STEPS = 10_000
"""The search gives up after so many, since choices within choices multiply."""


class LiteralOrigin(Struct, frozen=True):
    """Names an expression that gives the value, or an object that lacks its `key`."""

    expression: Expression
    key: str | None = None
    holder: Expression | None = None
    """The expression is a value in this object."""
    is_template: bool = True
    """This is False where a JSON string is plain text."""


class _Place(Struct, frozen=True):
    node: ModuleNode
    keys: tuple[Key, ...]
    """These are the keys of the module calls on the way to the module."""
    loops: Mapping[str, tuple[Expression, Index, "_Place"]] = {}
    """This gives the collection and the key behind `each`, and behind an iterator's name."""
    is_template: bool = True


class LiteralSearch:
    """`given` has the root's variables that are set from outside, with None if not by a file."""

    def __init__(
        self,
        editor: Editor,
        folder: FilePath,
        configuration: Configuration,
        given: Mapping[str, Expression | None],
    ) -> None:
        self._editor = editor
        self._folder = folder
        self._configuration = configuration
        self._given = given
        self._steps = 0

    def blocks(self, node: ModuleNode, type: str, *labels: str) -> list[Section]:
        """Returns a declaration, and then its overrides."""
        folder = (self._folder / node.module.folder).resolve()
        names = set(self._configuration.snapshot.files)
        files = zip(self._editor.module(folder), self._editor.listings[folder], strict=True)
        read = [
            (is_override(n), f) for f, n in files if str(FilePath(node.module.folder, n)) in names
        ]
        read.sort(key=lambda each: each[0])
        return [block for _, file in read for block in file.top.of_type(type, *labels)]

    def resource_blocks(self, address: InstanceAddress) -> list[Section]:
        node, name = self._configuration.modules[address.module.path], address.resource
        return self.blocks(node, "resource", name.type, name.name)

    def origins(self, address: InstanceAddress, path: Path) -> Iterator[LiteralOrigin]:
        self._steps, blocks = 0, self.resource_blocks(address)
        place = _Place(self._configuration.modules[address.module.path], address.keys[:-1])
        return self._in_blocks(blocks, path, _repeated(place, blocks, address.key))

    def _in_blocks(
        self, layers: list[Section], path: Path, place: _Place
    ) -> Iterator[LiteralOrigin]:
        name, rest = str(step_key(path[0])), path[1:]
        if written := _last(layers, name):
            yield from self._in(written, rest, place)
            return
        position = rest[0] if rest and isinstance(rest[0], Index) else None
        inner = rest[1:] if position else rest
        for layer in layers[::-1] if inner else ():
            nested = layer.of_type(name)
            # The block at that position is the likeliest.
            for _, block in sorted(enumerate(nested), key=lambda each: Index(each[0]) != position):
                yield from self._in_blocks([block], inner, place)
            for dynamic in layer.of_type("dynamic", name):
                if collection := dynamic.expression("for_each"):
                    loops = {**place.loops, iterator_of(dynamic): (collection, ANY, place)}
                    contents = dynamic.of_type("content")
                    yield from self._in_blocks(contents, inner, replace(place, loops=loops))

    def _in(
        self, node: Expression, path: Path, place: _Place, holder: Expression | None = None
    ) -> Iterator[LiteralOrigin]:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return
        if not path and not isinstance(node, nodes.Conditional | nodes.Group):
            yield LiteralOrigin(node, None, holder, place.is_template)
        match node:
            case nodes.JsonString() if place.is_template and "${" in node.text:
                if isinstance(
                    parsed := inside(node.range, node.text, is_template=True), nodes.Group
                ):
                    yield from self._in(parsed.inner, path, place)
            case nodes.Group():
                yield from self._in(node.inner, path, place)
            case nodes.Conditional():
                for branch in (node.if_true, node.if_false):
                    yield from self._in(branch, path, place)
            case nodes.Traversal():
                yield from self._named(node.root, (*nodes.path_of(node.steps), *path), place)
            case nodes.RelativeTraversal():
                yield from self._in(node.source, (*nodes.path_of(node.steps), *path), place)
            case nodes.Subscript():
                yield from self._in(node.source, (_key(node.key, place), *path), place)
            case nodes.Call() if node.arguments:
                yield from self._in_call(node, path, place)
            case nodes.ObjectConstructor() if path:
                yield from self._in_object(node, path, place)
            case nodes.TupleConstructor() if path:
                for position, item in enumerate(node.items):
                    if path[0] in (ANY, Index(position)):
                        yield from self._in(item, path[1:], place)
            case nodes.For():
                loops = {**place.loops, f"for {node.value_name}": (node.collection, ANY, place)}
                if path:
                    yield from self._in(node.value, path[1:], replace(place, loops=loops))

    def _in_object(
        self, node: nodes.ObjectConstructor, path: Path, place: _Place
    ) -> Iterator[LiteralOrigin]:
        key = step_key(path[0])
        if isinstance(node, nodes.JsonObject) and path[1:] and (path[0] == ANY or type(key) is int):
            # In JSON, one nested block needs no array around it.
            yield from self._in(node, path[1:], place)
        if isinstance(key, str) and (entry := entry_of(node, key)):
            yield from self._in(entry[1], path[1:], place, node)
            return
        for name, value in node.items:
            if path[0] == ANY or key_name(name) is None:
                yield from self._in(value, path[1:], place, node)
        if isinstance(key, str) and not path[1:]:
            yield LiteralOrigin(node, key, None, place.is_template)

    def _in_call(self, node: nodes.Call, path: Path, place: _Place) -> Iterator[LiteralOrigin]:
        first, *rest = node.arguments
        if node.name in _CONVERSIONS or node.name in _CHOICES:
            for argument in node.arguments:
                yield from self._in(argument, path, place)
        elif node.name == "merge" and path:
            for argument in node.arguments[::-1]:
                yield from self._in(argument, path, place)
        elif node.name == "concat":
            for argument in node.arguments[::-1] if path else ():
                yield from self._in(argument, (ANY, *path[1:]), place)
        elif node.name in ("lookup", "element") and rest:
            yield from self._in(first, (_key(rest[0], place), *path), place)
            for default in rest[1:]:
                yield from self._in(default, path, place)

    def _named(self, root: str, path: Path, place: _Place) -> Iterator[LiteralOrigin]:
        node, name = place.node, step_key(path[0]) if path else None
        if loop := place.loops.get(f"for {root}"):
            yield from self._in(loop[0], (loop[1], *path), loop[2])
        elif loop := place.loops.get(root):
            if name == "value":
                yield from self._in(loop[0], (loop[1], *path[1:]), loop[2])
        elif root == "local" and (written := _last(self.blocks(node, "locals"), str(name))):
            yield from self._in(written, path[1:], _Place(node, place.keys))
        elif root == "var":
            yield from self._variable(str(name), path[1:], place)
        elif root == "module" and (child := node.children.get(str(name))) and child.call:
            is_repeated = child.call.repetition and child.call.repetition.kind != "enabled"
            key, rest = (path[1:2], path[2:]) if is_repeated else ((), path[1:])
            outputs = self.blocks(child, "output", str(step_key(rest[0]))) if rest else []
            if written := _last(outputs, "value"):
                known = step_key(key[0]) if key else None
                keys = (*place.keys, known if isinstance(known, str | int) else None)
                yield from self._in(written, rest[1:], _Place(child, keys))

    def _variable(self, name: str, path: Path, place: _Place) -> Iterator[LiteralOrigin]:
        node = place.node
        constant = _Place(node, place.keys, is_template=False)
        if node.parent and node.call:
            call = self.blocks(node.parent, "module", node.call.name)
            if written := _last(call, name):
                caller = _repeated(_Place(node.parent, place.keys[:-1]), call, place.keys[-1])
                yield from self._in(written, path, caller)
                return
        elif name in self._given:
            if written := self._given[name]:
                yield from self._in(written, path, constant)
            return
        if written := _last(self.blocks(node, "variable", name), "default"):
            yield from self._in(written, path, constant)


def _last(layers: list[Section], name: str) -> Expression | None:
    return next(filter(None, (layer.expression(name) for layer in layers[::-1])), None)


def _repeated(place: _Place, layers: list[Section], key: Key) -> _Place:
    collection = _last(layers, "for_each")
    step = ANY if key is None else Index(key)
    return replace(place, loops={"each": (collection, step, place)}) if collection else place


def _key(key: Expression, place: _Place) -> Index:
    if isinstance(key, nodes.Literal):
        return Index(key.value)
    is_each_key = isinstance(key, nodes.Traversal) and key.range.text == "each.key"
    return place.loops["each"][1] if is_each_key and "each" in place.loops else ANY
