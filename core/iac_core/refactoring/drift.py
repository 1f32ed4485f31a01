"""Finds the parts of an object that a plan would change back, and writes `ignore_changes`."""

import json
from collections.abc import Iterator, Sequence

from msgspec import Struct

from iac_core.diagnostics import error
from iac_core.hcl.nodes import TupleConstructor
from iac_core.plans.model import Change
from iac_core.refactoring.source.editor import Editor
from iac_core.refactoring.source.layout import add_to_block, change_items
from iac_core.refactoring.source.outline import Section
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    UNKNOWN,
    ListValue,
    MappingValue,
    MapValue,
    Null,
    SequenceValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
    same,
)
from iac_core.values.paths import Index, Path, Step, step_key
from iac_core.values.quoting import quote
from iac_core.values.rebuild import without_marks

ANY = Index(UNKNOWN)
"""This step stands for a member of a set, or for a key that is computed."""


class Difference(Struct, frozen=True):
    """Holds one part of an object in two versions. None stands for a key that is not there."""

    path: Path
    real: Value | None
    wanted: Value | None

    def overlaps(self, path: Path) -> bool:
        return all(step_key(a) == step_key(b) for a, b in zip(self.path, path, strict=False))

    @property
    def address(self) -> Path:
        """Returns as much of the path as `ignore_changes` can name."""
        return self.path[: self.path.index(ANY)] if ANY in self.path else self.path


def differences(change: Change) -> list[Difference]:
    """Lists the smallest parts that differ. What is known only after apply follows from them."""
    return list(_differing((), change.before, change.after))


def _differing(path: Path, marked: Value | None, other: Value | None) -> Iterator[Difference]:
    real, marks = (None, 0) if marked is None else unmark(marked)
    wanted, other_marks = (None, 0) if other is None else unmark(other)
    if isinstance(wanted, Unknown) or _is_same(real, wanted):
        return
    pairs = None if marks or other_marks else _paired(real, wanted)
    if pairs is None:
        yield Difference(path, marked if real is None else mark(real, marks | other_marks), other)
    for step, ours, theirs in pairs or ():
        yield from _differing((*path, step), ours, theirs)


def _is_same(a: Value | None, b: Value | None) -> bool:
    if a is None or b is None or isinstance(a, Null) or isinstance(b, Null):
        return all(each is None or isinstance(each, Null) for each in (a, b))
    return same(without_marks(a), without_marks(b))


def _paired(
    real: Value | None, wanted: Value | None
) -> list[tuple[Step, Value | None, Value | None]] | None:
    if isinstance(real, MappingValue) and isinstance(wanted, MappingValue):
        is_map = isinstance(real, MapValue)
        keys = sorted({*real.items, *wanted.items})
        return [(Index(k) if is_map else k, real.items.get(k), wanted.items.get(k)) for k in keys]
    if not isinstance(real, SequenceValue) or not isinstance(wanted, SequenceValue):
        return None
    if isinstance(real, ListValue | TupleValue) and len(real.items) == len(wanted.items):
        return [
            (Index(n), *pair) for n, pair in enumerate(zip(real.items, wanted.items, strict=True))
        ]
    if isinstance(real, SetValue):
        new = [item for item in real.items if item not in wanted.items]
        old = [item for item in wanted.items if item not in real.items]
        if len(new) == len(old) == 1 and is_wholly_known(new[0]):
            return [(ANY, new[0], old[0])]
    return None


def is_set(blocks: Sequence[Section], path: Path) -> bool:
    """Tells whether a resource's blocks have the argument or nested block that starts the path."""
    name = str(step_key(path[0]))
    return any(b.expression(name) or b.of_type(name) or b.of_type("dynamic", name) for b in blocks)


def ignore(editor: Editor, blocks: Sequence[Section], paths: Sequence[Path]) -> None:
    """`blocks` are a resource's own and then its overrides, of which the last list counts."""
    lifecycles = [each for block in blocks for each in block.of_type("lifecycle")]
    lists = [found for each in lifecycles if (found := each.expression("ignore_changes"))]
    owner = lists[-1].range if lists else (lifecycles or blocks)[0].range
    is_json = owner.source.name.endswith(".json")
    entries = [json.dumps(text) if is_json else text for text in dict.fromkeys(map(_entry, paths))]
    name = '"ignore_changes":' if is_json else "ignore_changes ="
    argument = f"{name} [{', '.join(entries)}]"
    if lists:
        if not isinstance(lists[-1], TupleConstructor):
            raise error("Nothing to keep", "This block ignores all changes already.", owner)
        change_items(editor, lists[-1], [], entries)
    elif lifecycles:
        add_to_block(editor, lifecycles[0], argument)
    else:
        text = f'"lifecycle": {{{argument}}}' if is_json else f"lifecycle {{\n  {argument}\n}}"
        add_to_block(editor, blocks[0], text, apart=True)


def _entry(path: Path) -> str:
    keys = map(step_key, path[1:])
    steps = (
        f".{key}" if step == key and str(key).isidentifier() else f"[{_key_text(key)}]"
        for step, key in zip(path[1:], keys, strict=True)
    )
    return f"{path[0]}{''.join(steps)}"


def _key_text(key: Value) -> str:
    return quote(key) if isinstance(key, str) else str(key)
