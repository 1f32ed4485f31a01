"""Matches reads to roots and puts the roots in order, or refuses what has no order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from iac_core.backends.identity import StateIdentity
from iac_core.diagnostics import Diagnostic, DiagnosticError, Range, Severity, did_you_mean, raising
from iac_core.graphs import in_order, shortest_loops
from iac_core.repository.folders import Folders
from iac_core.repository.manifest import Manifest
from iac_core.repository.model import Read, Repository, RootSpec
from iac_core.repository.top import MANIFEST


def ordered(found: Repository, manifest: Manifest, folders: Folders) -> Repository:
    """Takes roots in any order, and reads that name no root yet."""
    _check(found, manifest, folders)
    reads = tuple(_matched(found))
    doubts = (
        _doubt(read, found)
        for read in reads
        if read.resembles and not set(read.resembles) & set(found.roots[read.reader].after)
    )
    matched = replace(found, reads=reads, warnings=(*found.warnings, *doubts))
    names = sorted(matched.roots)
    positions = {name: position for position, name in enumerate(names)}
    waits = [[positions[other] for other in matched.needs(name)] for name in names]
    if (order := in_order(waits)) is None:
        loops = ([names[position] for position in loop] for loop in shortest_loops(waits))
        raise DiagnosticError(*(_loop(loop, matched, manifest) for loop in loops))
    return replace(matched, roots={names[at]: matched.roots[names[at]] for at in order})


def _matched(found: Repository) -> Iterator[Read]:
    by_key: dict[str, list[tuple[str, StateIdentity]]] = {}
    for root in found.roots.values():
        if root.identity:
            by_key.setdefault(root.identity.key, []).append((root.name, root.identity))
    for read in found.reads:
        if not (wanted := read.identity):
            yield read
        elif owner := found.root_of(wanted):
            yield replace(read, root=owner.name, description=owner.description)
        else:
            alike = by_key.get(wanted.key, ()) if wanted.key else ()
            names = (name for name, own in alike if name != read.reader and wanted.resembles(own))
            yield replace(read, resembles=tuple(names))


def _doubt(read: Read, repository: Repository) -> Diagnostic:
    other = repository.roots[read.resembles[0]]
    more = len(read.resembles) - 1
    detail = (
        f'In the root "{read.reader}", {read.address} reads {read.description}. The root '
        f'"{other.name}" keeps its state in {other.description}'
        f"{f', and {more} more roots have a state of that name' * bool(more)}. These may be "
        "different servers, so this read does not order the roots. If they are the same, write "
        "their addresses identically, "
        f'or name the root in "after" under [roots."{read.reader}"] in {MANIFEST}.'
    )
    return Diagnostic(Severity.WARNING, "Cannot match a remote state to a root", detail, read.range)


def _check(found: Repository, manifest: Manifest, folders: Folders) -> None:
    def place(root: RootSpec) -> Range | None:
        if root.name in manifest.roots:
            return manifest.file.place("roots", root.name)
        backend = folders[root.folder].module.backend
        return backend.header if backend else None

    with raising() as diagnostics:
        for root in found.roots.values():
            for name in root.after:
                if name not in found.roots:
                    diagnostics.error(
                        f"Error in {MANIFEST}",
                        f'"after" of the root "{root.name}" names "{name}", which is not a root.'
                        f"{did_you_mean(name, found.roots)}",
                        manifest.file.place("roots", root.name, "after"),
                    )
            if root.identity and (other := found.root_of(root.identity)) and other is not root:
                one, two = (f'"{r.name}" ({place(r) or "no backend"})' for r in (root, other))
                diagnostics.error(
                    "Two roots share a state",
                    f"{one} and {two} both keep their state in {root.description}, so each would "
                    "destroy the other's objects. Give one of them its own backend settings or "
                    f"workspace, or exclude it in {MANIFEST}.",
                    place(root) or place(other),
                )


def _loop(names: Sequence[str], repository: Repository, manifest: Manifest) -> Diagnostic:
    steps = []
    for name, other in pairwise([*names, names[0]]):
        if read := next((r for r in repository.reads_of(name) if r.root == other), None):
            steps.append((read.range, f'"{name}" reads "{other}"'))
        else:
            place = manifest.file.place("roots", name, "after")
            steps.append((place, f'"{name}" comes after "{other}"'))
    listing = "; ".join(f"{text} at {range}" for range, text in steps)
    detail = f"These roots depend on each other: {listing}. Remove one of the steps."
    return Diagnostic(Severity.ERROR, "Dependency cycle between roots", detail, steps[0][0])
