"""These lines say where a plan's changes go: the directory, the state, the branch, the accounts."""

import os
from collections.abc import Iterable, Iterator, Sequence

from iac_core.plans.destination import Checkout, Destination, ProviderPlace
from iac_core.plans.model import Plan
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span, cells, counted, indented, separated

PROTECTED = Span(" PROTECTED ", Role.PROTECTED)
_LABEL = 9


def destination_of(plan: Plan) -> Destination:
    return plan.destination or Destination(workspace=plan.workspace, state=plan.backend)


def protected_names(plans: Iterable[Plan]) -> list[str]:
    """Names the roots whose names must be typed to approve these plans."""
    changing = (destination_of(plan) for plan in plans if not plan.is_empty)
    return [each.root for each in changing if each.protected]


def name_line(destination: Destination) -> Line:
    name = Span(destination.root, Role.HEADING)
    return (name, Span(" "), PROTECTED) if destination.protected else (name,)


def where_lines(
    plans: Sequence[Plan], notes: Sequence[Line] = (), *, folders: bool = True
) -> list[Line]:
    """Warnings come first. `notes` follow the roots' names, and what all share is said once."""
    places = [destination_of(plan) for plan in plans]
    lines = list(_warnings(places))
    tops = {_top(each) for each in places}
    shares_top = len(places) > 1 and len(tops) == 1 and None not in tops
    shares_git = len(places) > 1 and len({each.checkout for each in places}) == 1
    shared = [("Directory", (Span(tops.pop() or ""),))] if shares_top and folders else []
    lines += _aligned([*shared, *(_git(places[0].checkout) if shares_git else ())])
    for number, place in enumerate(places):
        facts = list(_state(place))
        if folders and place.folder and not shares_top:
            facts.insert(0, ("Directory", (Span(place.folder),)))
        facts += [*(() if shares_git else _git(place.checkout)), *_providers(place.providers)]
        note = (Span("  "), *notes[number]) if notes else ()
        heading = [(*name_line(place), *note)] if place.root else []
        lines += [*heading, *indented(_aligned(facts), "  " * len(heading))]
    return lines


def where_section(plans: Sequence[Plan]) -> list[Line]:
    """A plan that was read from JSON does not say where it goes."""
    known = [plan for plan in plans if plan.destination]
    return [(Span("Where", Role.HEADING),), *indented(where_lines(known), "    ")] if known else []


def _top(place: Destination) -> str | None:
    top = place.folder.removesuffix(os.sep + place.root)
    return top if top != place.folder else None


def _warnings(places: Sequence[Destination]) -> Iterator[Line]:
    roots: dict[str, list[str]] = {}
    for place in places:
        for text in place.warnings:
            roots.setdefault(text, []).append(place.root)
    for text, names in roots.items():
        whose = f" in {some_of(names, 3)}" if len(places) > 1 else ""
        yield Span(f"Warning{whose}: ", Role.WARNING), Span(text)


def _aligned(facts: Sequence[tuple[str, Line]]) -> list[Line]:
    width = max([_LABEL, *(cells(label) for label, _ in facts)]) + 2
    return [(Span(name + " " * (width - cells(name)), Role.MUTED), *said) for name, said in facts]


def _state(place: Destination) -> Iterator[tuple[str, Line]]:
    if place.state:
        yield "State", (Span(place.state), Span(f" at {place.server}" * bool(place.server)))
    if place.workspace != "default":
        yield "Workspace", (Span(place.workspace),)


def _git(checkout: Checkout | None) -> Iterator[tuple[str, Line]]:
    if checkout is None:
        return
    if checkout.edits is None:
        yield "Git", (Span("not known, since git status failed", Role.WARNING),)
        return
    branch = Span(checkout.branch or "detached HEAD")
    commit = Span(f" at {checkout.commit}" * bool(checkout.commit), Role.MUTED)
    edits = Span(f"uncommitted edits in {counted(checkout.edits, 'file')}", Role.WARNING)
    yield "Git", (branch, commit, Span(", "), edits if checkout.edits else Span("clean"))


def _providers(places: Iterable[ProviderPlace]) -> Iterator[tuple[str, Line]]:
    changing = [place for place in places if place.is_changing]
    for place in changing:
        if place.facts:
            facts = (
                Span(f"{name} {some_of(values)}")
                if values
                else Span(f"{name} not known", Role.MUTED)
                for name, values in place.facts.items()
            )
            yield "Provider", (Span(f"{place.name}: ", Role.HEADING), *separated(facts, " · "))
    if bare := [place.name for place in changing if not place.facts]:
        yield "Provider" + "s" * (len(bare) > 1), (Span(", ".join(bare)),)
