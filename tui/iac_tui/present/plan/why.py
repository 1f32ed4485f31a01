"""An explanation reads back from a change to its causes, and forward to what it leads to."""

from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import ConfigAddress, ObjectAddress
from iac_core.api import Cause, Explanation, Link, Mask, Subject, Trail
from iac_core.diagnostics import Range
from iac_core.plans.model import Change, Deferred, OutputChange
from iac_tui.present.plan.why_values import StepText
from iac_tui.present.text.addresses import address_text
from iac_tui.present.text.fitting import spread
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.present.text.wrapping import line_width, wrap

_NO_RECORD = "No full apply from this directory wrote this state, so edits are a best guess."
_FROM_GIT = "Compared with commit {}, which fits the state best."


class WhyLine(Struct, frozen=True):
    line: Line
    range: Range | None = None
    root: str = ""
    """In a plan of several roots, the range's file is named from this root's directory."""


Explainable: TypeAlias = Change | OutputChange | Deferred


def subject_of(item: Explainable) -> Subject:
    return f"output.{item.name}" if isinstance(item, OutputChange) else item.address


def why_lines(explanation: Explanation, secrets: Mask, width: int = 0) -> list[WhyLine]:
    """With a width, lines are wrapped to it and their places stand at its edge."""
    by_cause: dict[Cause, list[Trail]] = {}
    for trail in explanation.trails:
        by_cause.setdefault(trail.cause, []).append(trail)
    lines: list[WhyLine] = []
    steps = StepText(explanation, secrets, width)
    for cause, trails in by_cause.items():
        *_, last = trails[0]
        heading = _heading(cause, secrets, explanation.root)
        lines += _fitted(heading, width, last, shown=False)
        if cause.commit:
            commit = Span(f"  {secrets.mask(cause.commit)}", Role.ACCENT)
            lines += _fitted((commit,), width, last, shown=False)
        for link, lead_in, repeats in _steps(trails):
            label = _in_root(link.root, explanation.root) + link.label
            label = secrets.mask(label.removeprefix(f"{explanation.address}."))
            note = Span(f" {secrets.mask(link.note)}" * bool(link.note), Role.MUTED)
            step = (
                Span(lead_in, Role.MUTED),
                Span(label),
                note,
                Span(", as above" * repeats, Role.MUTED),
            )
            lines += _fitted(step, width, link)
            if link.values and not repeats:
                lines += [WhyLine(row, link.range, link.root) for row in steps.lines(link.values)]
    if not lines:
        lines = _fitted(
            (Span(f"{explanation.attribute or 'This'} does not change.", Role.MUTED),), width
        )
    for line in _consequences(explanation, secrets):
        lines += _fitted(line, width)
    if explanation.commit and by_cause:
        lines += _fitted((Span(_FROM_GIT.format(explanation.commit), Role.MUTED),), width)
    elif not explanation.on_record and not all(cause.certain for cause in by_cause):
        lines += _fitted((Span(_NO_RECORD, Role.MUTED),), width)
    return lines


def _in_root(root: str, own: str) -> str:
    """Gives what stands before an address in another root than the one that is explained."""
    return "" if root in ("", own) else f"{root}:"


def _heading(cause: Cause, secrets: Mask, own_root: str) -> Line:
    because = Span("Because ") if cause.certain else Span("Probably because ", Role.WARNING)
    statement = Span(secrets.mask(cause.statement), Role.HEADING)
    where = Span(f", in {cause.root}" if _in_root(cause.root, own_root) else "")
    return because, statement, where, Span(f"  ({cause.kind.value})", Role.MUTED)


def _steps(trails: list[Trail]) -> Iterator[tuple[Link, str, bool]]:
    """Gives each link, what stands before it, and whether its trail was told already."""
    told: set[Link] = set()
    for trail in trails:
        for link in trail:
            repeats = link in told and link.rest is not None
            yield link, "  " if link is trail.first else "  ← ", repeats
            if repeats:
                break
            told.add(link)


def _consequences(explanation: Explanation, secrets: Mask) -> Iterator[Line]:
    by_root = {"": list(explanation.leads_to)}
    for root, subject in explanation.leads_to_readers:
        by_root.setdefault(f"{root}:", []).append(subject)
    if any(by_root.values()):
        yield (Span("Leads to"),)
    for prefix, subjects in by_root.items():
        yield from _followers(prefix, subjects, secrets)


def _followers(prefix: str, subjects: list[Subject], secrets: Mask) -> Iterator[Line]:
    blocks: dict[ConfigAddress, list[ObjectAddress]] = {}
    outputs: list[str] = []
    for address in subjects:
        if isinstance(address, str):
            outputs.append(address)
        else:
            blocks.setdefault(address.instance.config, []).append(address)
    for block, (first, *others) in blocks.items():
        name = str(block) if others else address_text(first, secrets)
        count = f" ×{len(others) + 1:,}" if others else ""
        yield Span("  → ", Role.MUTED), Span(prefix + name), Span(count, Role.MUTED)
    for name in sorted(outputs):
        yield Span("  → ", Role.MUTED), Span(prefix + name)


def _fitted(
    line: Line, width: int, link: Link | None = None, *, shown: bool = True
) -> list[WhyLine]:
    range, root = (link.range, link.root) if link else (None, "")
    place: Line = (Span(f"  {range}", Role.MUTED),) if range and shown else ()
    *rows, last = wrap(line, width, indent=4)
    if not width or not place:
        rows.append((*last, *place))
    elif line_width(last) + line_width(place) < width:
        rows.append(spread(last, place, width))
    else:
        rows += [last, spread((), place, width)]
    return [WhyLine(row, range, root) for row in rows]
