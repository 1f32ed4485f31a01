"""Applies moves to the addresses in a state before planning, and checks them after it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Protocol

from iac_core.addresses.resources import (
    InstanceAddress,
    Key,
    ModuleAddress,
    ModulePath,
    ObjectAddress,
    ResourceName,
    Target,
)
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.refactoring.move_patterns import PatternIndex
from iac_core.refactoring.move_statements import (
    Statement,
    explicit_statements,
    implied_statements,
    in_order,
)
from iac_core.state.model import State

_Resources = dict[ResourceName, dict[Key, InstanceAddress]]


class Declared(Protocol):
    """Tells which instances the graph walk found in the configuration."""

    def module_instances(self, path: ModulePath) -> Sequence[ModuleAddress]: ...

    def resource_keys(self, module: ModuleAddress, name: ResourceName) -> Sequence[Key] | None:
        """Returns a resource's keys, or None if it is not declared or was not walked."""


def apply_moves(
    configuration: Configuration, state: State, diagnostics: Diagnostics
) -> dict[InstanceAddress, InstanceAddress]:
    """Gives the old address of each instance that moved, by its new one.

    Changes the keys of `state.objects`. Deposed objects go with their instance.
    """
    stored = dict.fromkeys([address.instance for address in state.objects])
    statements = explicit_statements(configuration)
    statements += implied_statements(configuration, stored, statements)
    if not statements:
        return {}
    try:
        statements = in_order(statements)
    except DiagnosticError as cycle:
        diagnostics.extend(cycle.diagnostics)
        return {}
    layout = _Layout(stored)
    for statement in statements:
        for actual, wanted in layout.move(statement):
            diagnostics.warning(
                "Move is blocked",
                f"{actual} cannot move to {wanted}, where the state already has an object. It "
                "stays where it is, and is destroyed unless it is declared there. To keep it, "
                "move or remove one of the two with the state command first.",
                statement.range,
            )
    origins = layout.origins()
    _rewrite(state, {old: new for new, old in origins.items()})
    return origins


def _rewrite(state: State, destinations: dict[InstanceAddress, InstanceAddress]) -> None:
    moving = [address for address in state.objects if address.instance in destinations]
    moved = {
        ObjectAddress(destinations[address.instance], address.deposed): state.objects.pop(address)
        for address in moving
    }
    state.objects.update(moved)


def _absolute(scope: ModuleAddress, end: Target) -> Target:
    return Target(ModuleAddress(scope.steps + end.module.steps), end.resource, end.key)


class _Layout:
    """Holds each instance's first address, under the module, resource and key that it has now."""

    def __init__(self, stored: Iterable[InstanceAddress]) -> None:
        self._modules: dict[ModuleAddress, _Resources] = {}
        self._index: PatternIndex[ModuleAddress] = PatternIndex()
        for address in stored:
            self._resources(address.module).setdefault(address.resource, {})[address.key] = address

    def _resources(self, module: ModuleAddress) -> _Resources:
        if module not in self._modules:
            self._modules[module] = {}
            self._index.add(module.steps, module)
        return self._modules[module]

    def move(self, statement: Statement) -> Iterator[tuple[Target, Target]]:
        """Yields the ends of each move that an occupied destination blocks."""
        of_modules = statement.source.resource is None
        pattern = statement.pattern(statement.source)
        found = self._index.matching(pattern if of_modules else pattern[:-1], and_below=of_modules)
        for module in [module for module in found if self._modules[module]]:
            scope = ModuleAddress(module.steps[: len(statement.scope)])
            source = _absolute(scope, statement.source)
            destination = _absolute(scope, statement.destination)
            if source == destination:
                continue
            if of_modules:
                *above, (name, key) = destination.module.steps
                key = module.steps[len(pattern) - 1][1] if statement.is_whole else key
                wanted = ModuleAddress((*above, (name, key), *module.steps[len(pattern) :]))
                if not self._move_module(module, wanted):
                    yield Target(module), Target(wanted)
            elif not self._move_resource(source, destination, statement.is_whole):
                yield source, destination

    def _move_module(self, module: ModuleAddress, wanted: ModuleAddress) -> bool:
        if self._resources(wanted):
            return False
        self._modules[wanted], self._modules[module] = self._modules[module], {}
        return True

    def _move_resource(self, source: Target, destination: Target, whole: bool) -> bool:
        assert source.resource and destination.resource
        here, there = self._modules[source.module], self._resources(destination.module)
        instances = here.get(source.resource, {})
        if not (instances if whole else source.key in instances):
            return True
        occupants = there.get(destination.resource, {})
        if occupants if whole else destination.key in occupants:
            return False
        if whole:
            there[destination.resource] = here.pop(source.resource)
            return True
        there.setdefault(destination.resource, {})[destination.key] = instances.pop(source.key)
        if not instances:
            del here[source.resource]
        return True

    def origins(self) -> dict[InstanceAddress, InstanceAddress]:
        return {
            InstanceAddress(module, name, key): first
            for module, resources in self._modules.items()
            for name, instances in resources.items()
            for key, first in instances.items()
            if (first.key, first.resource, first.module) != (key, name, module)
        }


def check_moves(configuration: Configuration, declared: Declared, diagnostics: Diagnostics) -> None:
    """Refuses a move whose source is still declared, and moves that disagree."""
    existing = _Existing(configuration, declared)
    goes_to: dict[tuple[Target, bool], tuple[Target, Statement]] = {}
    comes_from: dict[tuple[Target, bool], tuple[Target, Statement]] = {}
    for statement in explicit_statements(configuration):
        for scope in declared.module_instances(statement.scope):
            source = _absolute(scope, statement.source)
            destination = _absolute(scope, statement.destination)
            if source == destination:
                detail = f"It moves {source} to the same address. Remove it."
                diagnostics.error("Redundant moved block", detail, statement.range)
                continue
            if existing.has(source, statement.is_whole):
                diagnostics.error(
                    "Moved object is still declared",
                    f"This moves {source} to {destination}, but the configuration still declares "
                    f"{source}. Declare only the new address.",
                    statement.range,
                )
            for seen, end, far_end, verb in (
                (goes_to, source, destination, "go to"),
                (comes_from, destination, source, "come from"),
            ):
                other, first = seen.setdefault((end, statement.is_whole), (far_end, statement))
                if other != far_end:
                    diagnostics.error(
                        "Ambiguous moves",
                        f"{end} cannot {verb} both {far_end} and, as {first.range} says, {other}.",
                        statement.range,
                    )


class _Existing:
    def __init__(self, configuration: Configuration, declared: Declared) -> None:
        @cache
        def modules(path: ModulePath) -> frozenset[ModuleAddress]:
            walked = declared.module_instances(path) if path in configuration.modules else ()
            return frozenset(walked)

        @cache
        def keys(module: ModuleAddress, name: ResourceName) -> frozenset[Key] | None:
            walked = declared.resource_keys(module, name)
            return None if walked is None else frozenset(walked)

        self._paths = configuration.modules
        self._modules, self._keys = modules, keys

    def has(self, target: Target, whole: bool) -> bool:
        module = target.module
        if target.resource is None and whole:
            return module.path in self._paths and module.parent in self._modules(module.path[:-1])
        if module not in self._modules(module.path):
            return False
        if target.resource is None:
            return True
        keys = self._keys(module, target.resource)
        return keys is not None and (whole or target.key in keys)
