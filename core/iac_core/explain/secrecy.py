"""Finds which definitions may spell out a secret, or a piece of one."""

from collections.abc import Iterable, Iterator

from iac_core.addresses.references import ReferenceKind, references
from iac_core.explain.definitions import Definition, DefinitionIndex
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.nodes import AttributeStep


def secret_definitions(definitions: DefinitionIndex) -> set[Definition]:
    """Returns the sensitive definitions, and all that go into them, however disguised."""
    return with_sources((each for each in definitions if each.sensitive), definitions)


def with_sources(ends: Iterable[Definition], definitions: DefinitionIndex) -> set[Definition]:
    found = list(ends)
    seen = set(found)
    for definition in found:
        for source in _sources(definition, definitions):
            if source and source not in seen:
                seen.add(source)
                found.append(source)
    return seen


def _sources(definition: Definition, definitions: DefinitionIndex) -> Iterator[Definition | None]:
    module = (definition.module.parent if definition.in_caller else None) or definition.module
    for _, expression, bound in definition.written:
        for named in references(t for t in free_traversals(expression) if t.root not in bound):
            if named.kind in (ReferenceKind.LOCAL, ReferenceKind.VARIABLE):
                yield definitions.named(module.path, f"{named.kind.value}.{named.name}")
            elif named.kind is ReferenceKind.EACH and named.name == "value":
                yield definitions.each_of(definition)
            elif named.kind is ReferenceKind.MODULE and (child := module.children.get(named.name)):
                for name in [named.output] if named.output else child.module.outputs:
                    yield definitions.named(child.path, f"output.{name}")
            elif named.resource:
                steps = named.traversal.steps[named.used :]
                for name in [step.name for step in steps if isinstance(step, AttributeStep)][:1]:
                    yield definitions.named(module.path, f"{named.resource}.{name}")
