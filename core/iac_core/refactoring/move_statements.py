"""Finds the moves that a configuration asks for or implies, and the order to make them in."""

from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct

from iac_core.addresses.resources import (
    InstanceAddress,
    Key,
    ModuleAddress,
    ModulePath,
    Target,
    path_prefix,
)
from iac_core.config.blocks import Repetition
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.diagnostics import Diagnostic, DiagnosticError, Range, Severity
from iac_core.refactoring.move_patterns import ANY, Pattern, PatternIndex


class Statement(Struct, frozen=True, eq=False):
    scope: ModulePath
    """The move applies in every instance of this module, and both ends are relative to it."""
    source: Target
    destination: Target
    range: Range

    @property
    def is_whole(self) -> bool:
        """Tells whether all instances move, as they do if neither end has a key."""
        return last_key(self.source) is None and last_key(self.destination) is None

    def pattern(self, end: Target) -> Pattern:
        steps: Pattern = (*((name, ANY) for name in self.scope), *end.module.steps)
        if end.resource:
            steps = (*steps, (end.resource, end.key))
        return (*steps[:-1], (steps[-1][0], ANY)) if self.is_whole else steps

    def __str__(self) -> str:
        prefix = path_prefix(self.scope)
        return f"{prefix}{self.source} to {prefix}{self.destination}"


def last_key(end: Target) -> Key:
    return end.key if end.resource else end.module.steps[-1][1]


def explicit_statements(configuration: Configuration) -> list[Statement]:
    return [
        Statement(path, moved.source, moved.destination, moved.range)
        for path, node in configuration.modules.items()
        for moved in node.module.moved
    ]


def implied_statements(
    configuration: Configuration, stored: Iterable[InstanceAddress], explicit: Sequence[Statement]
) -> list[Statement]:
    """Returns the moves that adding or removing `count` implies, unless `moved` covers them."""
    modules: PatternIndex[Statement] = PatternIndex()
    resources: PatternIndex[Statement] = PatternIndex()
    for statement in explicit:
        for end in (statement.source, statement.destination):
            pattern = statement.pattern(end)
            modules.add(pattern[:-1] if end.resource else pattern, statement)
            if end.resource:
                resources.add((*pattern[:-1], (end.resource, ANY)), statement)

    def is_spoken_of(source: Target) -> bool:
        if source.resource:
            return bool(resources.matching((*source.module.steps, (source.resource, ANY))))
        return bool(modules.matching(source.module.steps))

    return [s for s in _count_changes(configuration, stored) if not is_spoken_of(s.source)]


def _count_changes(
    configuration: Configuration, stored: Iterable[InstanceAddress]
) -> Iterator[Statement]:
    nodes: dict[ModuleAddress, ModuleNode | None] = {}
    for address in stored:
        module = address.module
        if module in nodes:
            node = nodes[module]
        else:
            node = nodes[module] = configuration.modules.get(module.path)
            if node and node.call and _is_misplaced(module.steps[-1][1], node.call.repetition):
                moved = module.parent.child(node.call.name, _other(module.steps[-1][1]))
                yield Statement((), Target(module), Target(moved), node.call.range)
        if address.key or node is None:
            continue
        resource = node.module.resources.get(address.resource)
        if resource and _is_misplaced(address.key, resource.repetition):
            source = Target(module, address.resource, address.key)
            destination = Target(module, address.resource, _other(address.key))
            yield Statement((), source, destination, resource.range)


def _is_misplaced(key: Key, repetition: Repetition | None) -> bool:
    if repetition is None or repetition.kind == "enabled":
        return key == 0
    return key is None and repetition.kind == "count"


def _other(key: Key) -> Key:
    return 0 if key is None else None


def in_order(statements: Sequence[Statement]) -> list[Statement]:
    """Puts moves in order, or raises `DiagnosticError` if some of them form a cycle."""
    sorter = TopologicalSorter[Statement](dict.fromkeys(statements, ()))
    for later, earlier in _dependencies(statements):
        if later is not earlier:
            sorter.add(later, earlier)
    try:
        return list(sorter.static_order())
    except CycleError as cycle:
        ring: list[Statement] = cycle.args[1][:-1]
        raise DiagnosticError(
            Diagnostic(
                Severity.ERROR,
                "Moves form a cycle",
                f"These moves never reach a final address: {'; '.join(map(str, ring))}. "
                "Remove the one that no longer applies.",
                ring[0].range,
                related=tuple((each.range, f"moves {each}") for each in ring[1:]),
            )
        ) from None


def _dependencies(statements: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """Pairs of a move and one that comes before it.

    A move follows the one that brings its source, or brings what either end is inside. A move of
    something whole follows the moves of its parts.
    """
    sources: PatternIndex[tuple[Statement, Pattern]] = PatternIndex()
    destinations: PatternIndex[tuple[Statement, Pattern]] = PatternIndex()
    ends = [(s, s.pattern(s.source), s.pattern(s.destination)) for s in statements]
    for statement, source, destination in ends:
        sources.add(source, (statement, source))
        destinations.add(destination, (statement, destination))
    for statement, source, destination in ends:
        for end in (source, destination):
            for other, outer in destinations.covering(end):
                chains = end is source and len(end) == len(outer)
                if chains or (_is_inside(end, outer) and _may_wait(statement, other)):
                    yield statement, other
            for other, outer in sources.covering(end):
                if _is_inside(end, outer) and _may_wait(other, statement):
                    yield other, statement


def _is_inside(inner: Pattern, outer: Pattern) -> bool:
    return len(inner) > len(outer) or (outer[-1][1] is ANY and inner[-1][1] is not ANY)


def _may_wait(later: Statement, earlier: Statement) -> bool:
    """Tells whether one move may wait for another.

    A module's own moves are inside both ends of a change of its key, which would be a cycle.
    """
    source, destination = later.source, later.destination
    changes_key = source.resource is None and source.module.path == destination.module.path
    return len(later.scope) >= len(earlier.scope) or later.is_whole or not changes_key
