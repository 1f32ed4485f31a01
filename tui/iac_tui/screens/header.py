"""The header shows the directory and workspace, how far the run has got, and the totals."""

from msgspec import Struct
from msgspec.structs import replace

from iac_core.events import Phase
from iac_tui.present.plan.destination import PROTECTED, destination_of
from iac_tui.present.plan.totals import Totals, worded_badges
from iac_tui.present.results import apply_name, duration
from iac_tui.present.text.lines import Line, Role, Span, separated
from iac_tui.present.text.wrapping import line_width
from iac_tui.session import stages
from iac_tui.session.launch import Launch
from iac_tui.session.open_roots import OpenRoots
from iac_tui.session.workflow import Workflow


class Header(Struct, frozen=True):
    left: Line
    right: Line
    overflow: Line = ()
    """This names the current phase, when the header has no room for all of them."""
    below: Line = ()
    """The totals take a second line rather than lose their words."""


def header(workflow: Workflow, roots: OpenRoots, width: int) -> Header:
    place, stage, steps = _place(workflow.launch, roots), workflow.stage, _steps(workflow)
    name = workflow.round_name
    label = [Span(name, Role.ACCENT)] if name else []
    totals = Totals({})
    if isinstance(stage, stages.WITH_REVIEW):
        own = stage.review.roots.get(roots.selected.name)
        if own and destination_of(own.plan).protected:
            place = PROTECTED, Span(" "), *place
        totals = stage.review.totals
        if isinstance(stage, stages.Applied) and not totals.refresh_only:
            totals = replace(totals, drift=0, differences=0)
    counts = label + worded_badges(totals)
    right, room = separated(counts, "  "), width - line_width(place) - 2
    whole = _spaced([*steps, (Span("│ ", Role.MUTED), *right) if right else ()])
    if line_width(whole) <= room + 1:
        return Header(place, whole)
    current = next((step for step in steps[::-1] if step[0].role is not Role.MUTED), ())
    if line_width(right) <= room:
        return Header(place, right, current)
    if line_width(right) <= width and line_width(_spaced(steps)) <= room + 1:
        return Header(place, _spaced(steps), below=right)
    for bare in range(len(counts) + 1):
        counts = label + worded_badges(totals, bare)
        first = _as_many_as_fit(counts, room)
        rest = separated(counts[len(first) :], "  ")
        if line_width(rest) <= width:
            break
    return Header(place, separated(first, "  "), current, rest)


def _as_many_as_fit(counts: list[Span], width: int) -> list[Span]:
    """A count is never cut, since that would mislead."""
    while counts and line_width(separated(counts, "  ")) > width:
        counts = counts[:-1]
    return counts


def _spaced(parts: list[Line]) -> Line:
    return tuple(span for part in parts if part for span in (Span("  "), *part))


def _place(launch: Launch, roots: OpenRoots) -> Line:
    folder = roots.here.settings.folder.absolute()
    name = Span(launch.plan_file or "/".join(folder.parts[1:][-2:]) or "/", Role.HEADING)
    if launch.command == "review":
        return (name,)
    root = roots.selected
    if roots.are_many:
        name = Span(launch.plan_file or folder.name or "/", Role.HEADING)
        return (
            (name, Span(" · ", Role.MUTED), Span(root.name, Role.ACCENT)) if root.name else (name,)
        )
    details = filter(None, (root.workspace, root.backend_type))
    return name, *(span for text in details for span in (Span(" · ", Role.MUTED), Span(text)))


def _steps(workflow: Workflow) -> list[Line]:
    phases, stage = workflow.progress.phases, workflow.stage
    planning = [Phase.INIT] * (Phase.INIT in phases) + [Phase.LOAD, Phase.PLAN]
    steps = [] if workflow.launch.plan_file else [_phase(workflow, phase) for phase in planning]
    if isinstance(stage, stages.Reviewing) and not stage.problems and not workflow.busy:
        steps.append((Span("▶ Review", Role.ACCENT),))
    elif isinstance(stage, stages.Rejected):
        steps.append((Span("⊘ Rejected", Role.WARNING),))
    elif Phase.APPLY in phases:
        steps.append((Span("✓ ", Role.SUCCESS), Span("Review")))
    else:
        steps.append((Span("Review", Role.MUTED),))
    if isinstance(stage, stages.Applied) and stage.result.stopped:
        steps.append((Span(f"⊘ {_name(workflow, Phase.APPLY)} STOPPED", Role.ERROR),))
    elif isinstance(stage, stages.Applied) and stage.result.failed:
        steps.append((Span(f"✗ {_name(workflow, Phase.APPLY)} FAILED", Role.ERROR),))
    elif workflow.launch.may_apply:
        steps.append(_phase(workflow, Phase.APPLY))
    return steps


def _phase(workflow: Workflow, phase: Phase) -> Line:
    name, time = _name(workflow, phase), workflow.progress.phases.get(phase)
    wanting = isinstance(workflow.stage, stages.Empty | stages.Asking | stages.Uninitialised)
    if time is None or (time.failed and wanting):
        return (Span(name, Role.MUTED),)
    if time.failed:
        return (Span(f"✗ {name} FAILED", Role.ERROR),)
    took = "" if phase is Phase.LOAD else f" {duration(workflow.progress.seconds(phase))}"
    if time.ended is None:
        return Span(f"▶ {name}", Role.ACCENT), Span(took, Role.MUTED)
    return Span("✓ ", Role.SUCCESS), Span(name), Span(took, Role.MUTED)


def _name(workflow: Workflow, phase: Phase) -> str:
    if phase is Phase.APPLY and isinstance(workflow.stage, stages.WITH_REVIEW):
        return apply_name(workflow.stage.review.plan.mode)
    return phase.value.capitalize()
