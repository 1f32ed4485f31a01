"""Follows an object through a module's expressions, to each place that names one attribute of it.

That is how an output is found behind `module.m[*]`, a `for`, a local value or `each.value`.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from iac_core.diagnostics import Range
from iac_core.hcl import nodes
from iac_core.hcl.nodes import Expression
from iac_core.refactoring.source.outline import Section, key_name
from iac_core.refactoring.source.uses import Use, iterator_of
from iac_core.values.model import Null

Route: TypeAlias = tuple[str | None, ...]
"""These steps lead from a value to the object. None stands for any element of a collection."""
_Names: TypeAlias = Mapping[str | None, Route | None]

_SAME_SHAPE = ("try", "coalesce", "sensitive", "nonsensitive")
_SAME_ELEMENTS = ("values", "tolist", "tomap", "toset", "concat", "merge", "reverse", "slice")


class AttributeFlow:
    """`sources` has the route from each reference, such as `("module", "m")`, to the object."""

    def __init__(self, attribute: str, sources: Mapping[tuple[str, ...], Route]) -> None:
        self._attribute = attribute
        self._sources = dict(sources)
        self._each: dict[Section, Route] = {}
        self.named: list[Range] = []
        self.lost: list[Range] = []
        """The object goes on from these places in a way that cannot be followed."""

    def follow(self, uses: Sequence[Use]) -> None:
        known = -1
        while known != (known := len(self._sources) + len(self._each)):
            self.named, self.lost = [], []
            for use in uses:
                self._follow(use)

    def _follow(self, use: Use) -> None:
        names: dict[str | None, Route | None] = {}
        for section in use.within:
            is_dynamic = section.type == "dynamic" and bool(section.labels)
            if is_dynamic and iterator_of(section) in use.bound:
                names[iterator_of(section)] = self._each.get(section)
            elif section in self._each and not is_dynamic:
                names["each"] = self._each[section]
        route, owner = self._route(use.expression, names), use.within[-1]
        if route is None or not use.reads_value:
            return
        if use.is_whole and owner.type == "locals":
            self._sources["local", use.argument] = route
        elif use.is_whole and use.argument == "for_each" and route[:1] == (None,):
            self._each[owner] = ("value", *route[1:])
        else:
            self.lost.append(use.expression.range)

    def _route(self, node: Expression, names: _Names) -> Route | None:
        match node:
            case nodes.Traversal():
                return self._reference(node, names)
            case nodes.RelativeTraversal():
                return self._steps(self._route(node.source, names), node.steps)
            case nodes.Subscript():
                self._consume(names, node.key)
                return self._element(self._route(node.source, names), node.range)
            case nodes.SplatItem():
                return names.get("[*]")
            case nodes.Splat():
                source = self._route(node.source, names)
                # A splat treats a single object as a list of one.
                item = source[1:] if source and source[0] is None else source
                return _many(self._route(node.each, {**names, "[*]": item}))
            case nodes.Group():
                return self._route(node.inner, names)
            case nodes.For():
                return self._loop(node, names)
            case nodes.Conditional():
                self._consume(names, node.condition)
                return self._any_of((node.if_true, node.if_false), names)
            case nodes.TupleConstructor():
                return _many(self._any_of(node.items, names))
            case nodes.Call() if node.arguments and not node.expand_last:
                return self._call(node, names)
        self._consume(names, *nodes.children(node))
        return None

    def _reference(self, node: nodes.Traversal, names: _Names) -> Route | None:
        if node.root in names:
            return self._steps(names[node.root], node.steps)
        start: tuple[str, ...] = (node.root,)
        for length, step in enumerate(node.steps[:2], 1):
            start += (step.name if isinstance(step, nodes.AttributeStep) else "",)
            if start in self._sources:
                return self._steps(self._sources[start], node.steps[length:])
        return None

    def _steps(self, route: Route | None, steps: Sequence[nodes.Step]) -> Route | None:
        for step in steps:
            name = step.name if isinstance(step, nodes.AttributeStep) else step.key
            route = self._step(route, name, step.range)
        return route

    def _step(self, route: Route | None, name: object, range: Range) -> Route | None:
        if route == () and name == self._attribute:
            self.named.append(range)
        return route[1:] if route and route[0] in (None, name) else None

    def _element(self, route: Route | None, range: Range) -> Route | None:
        if route and route[0] is None:
            return route[1:]
        if route is not None:
            self.lost.append(range)
        return None

    def _loop(self, node: nodes.For, names: _Names) -> Route | None:
        item = self._element(self._route(node.collection, names), node.collection.range)
        inner = {**names, node.key_name: None, node.value_name: item}
        self._consume(inner, *filter(None, (node.key, node.condition)))
        result = _many(self._route(node.value, inner))
        return _many(result) if node.grouped else result

    def _call(self, node: nodes.Call, names: _Names) -> Route | None:
        first, *rest = node.arguments
        if node.name in _SAME_SHAPE:
            return self._any_of(node.arguments, names)
        if node.name in _SAME_ELEMENTS:
            whole = node.arguments[:1] if node.name == "slice" else node.arguments
            self._consume(names, *node.arguments[len(whole) :])
            return _many(self._element(self._any_of(whole, names), node.range))
        route = self._route(first, names)
        self._consume(names, *rest)
        if node.name == "lookup" and rest and (key := key_name(rest[0])) is not None:
            return self._step(route, key, rest[0].range)
        if node.name in ("one", "element", "lookup"):
            return self._element(route, node.range)
        if node.name == "keys":
            self._element(route, node.range)
        elif route is not None and node.name not in ("length", "can"):
            self.lost.append(first.range)
        return None

    def _any_of(self, options: Sequence[Expression], names: _Names) -> Route | None:
        """Another object among the options could have an attribute of the same name."""
        routes = {option: self._route(option, names) for option in options if not _is_empty(option)}
        if len(set(routes.values())) == 1:
            return next(iter(routes.values()))
        self.lost += [option.range for option, route in routes.items() if route is not None]
        return None

    def _consume(self, names: _Names, *parts: Expression) -> None:
        self.lost += [part.range for part in parts if self._route(part, names) is not None]


def _many(route: Route | None) -> Route | None:
    return None if route is None else (None, *route)


def _is_empty(node: Expression) -> bool:
    if isinstance(node, nodes.TupleConstructor | nodes.ObjectConstructor):
        return not node.items
    return isinstance(node, nodes.Literal) and isinstance(node.value, Null)
