"""When the app ends, it leaves these lines on the terminal and gives this exit code."""

from iac_core.api import Mask
from iac_core.plans.policy import BLOCKED, failures
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RootEnding
from iac_core.plans.rounds import replacements_left
from iac_tui.present.console import outputs_text
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.rounds import left_lines
from iac_tui.present.results import missing_lines, result_title, undone_lines
from iac_tui.present.root_status import ended_status
from iac_tui.present.text.lines import Line, Role, Span, cells, indented, text_lines
from iac_tui.session import stages
from iac_tui.session.session import Session

_WORST_FIRST = (
    RootEnding.FAILED,
    RootEnding.SKIPPED,
    RootEnding.HELD,
    RootEnding.LATER,
    RootEnding.DONE,
)


def exit_code(session: Session) -> int:
    """A failed apply is made good only by another, or by a plan that finds nothing left to do."""
    stage, last = session.workflow.settled_stage, session.applier.ending
    if isinstance(stage, stages.Reviewing) and (stage.problems or stage.review.plan.errored):
        return 1
    if isinstance(stage, stages.Reviewing) and stage.review.blocked:
        return 1
    if isinstance(stage, stages.Reviewing) and stage.review.plan.is_empty:
        return 0
    if isinstance(stage, stages.Failed | stages.Locked | stages.Uninitialised | stages.Asking):
        return 1
    if session.applier.finished_round:
        # A saved plan has only its own round to apply.
        return int(session.launch.must_apply and not session.launch.plan_file)
    if last is not None:
        return int(isinstance(last, stages.Failed) or last.result.failed)
    unfinished = isinstance(stage, stages.Applying | stages.Empty | stages.Planning)
    return int(
        session.launch.must_apply
        or (unfinished and session.launch.command not in ("open", "console"))
    )


def parting_lines(session: Session) -> list[Line]:
    """The screen is wiped on exit, so what matters afterwards is printed again."""
    stage, last = session.workflow.settled_stage, session.applier.ending
    lines = [line for each in session.applier.earlier_rounds for line in round_lines(each)]
    nothing_left = (
        isinstance(stage, stages.Reviewing)
        and stage.review.plan.is_empty
        and not (stage.problems or stage.review.plan.errored or stage.review.holds_anything)
    )
    if isinstance(last, stages.Applied):
        lines += _result_lines(last, [] if nothing_left else rest_lines(last))
    elif last is not None:
        lines += ending_lines(last)
    if isinstance(stage, stages.Failed) and stage is not last:
        lines += ending_lines(stage)
    elif isinstance(stage, stages.Locked | stages.Uninitialised):
        lines += diagnostics_lines(stage.diagnostics)
    elif isinstance(stage, stages.Reviewing) and stage.problems:
        lines += ending_lines(stages.Failed("Plan", stage.problems))
    elif (
        isinstance(stage, stages.Reviewing) and stage.review.plan.errored and not stage.review.lone
    ):
        lines.append((Span("Plan FAILED", Role.ERROR),))
        for name, review in stage.review.going.items():
            lines += _under(
                name, diagnostics_lines(d for d in review.plan.diagnostics if d.is_error)
            )
    elif isinstance(stage, stages.Reviewing) and stage.review.blocked:
        for review in stage.review.blocked:
            found = [*failures(review.plan.verdicts), BLOCKED]
            lines += _under(review.root, diagnostics_lines(found))
    elif session.applier.finished_round and not nothing_left:
        lines.append(
            (
                Span(
                    "Everything applied so far is in the state. Plan again to continue.",
                    Role.WARNING,
                ),
            )
        )
    elif last is None and session.launch.must_apply and exit_code(session):
        lines.append((Span("Nothing was applied.", Role.WARNING),))
    return lines


def rest_lines(applied: stages.Applied) -> list[Line]:
    """Says what the rounds have left, with the replacements that a new run would not know of."""
    review, lines = applied.review, list[Line]()
    for name, own in review.going.items():
        left, root = left_lines(own.plan), applied.roots.get(name)
        outcomes = root.value.outcomes if root and root.value else ()
        if due := replacements_left(own.plan, outcomes) if review.round_name else []:
            note = Span("  a new run needs -replace for each", Role.MUTED)
            left += [(), (Span(f"Still to be replaced ({len(due):,})", Role.WARNING), note)]
            left += [(Span(f"  {own.name(address)}"),) for address in due]
        lines += _under(name, left[1:])
    if later := review.ended(RootEnding.LATER):
        lines += [(), (Span(f"Roots left for a later round ({len(later):,})", Role.WARNING),)]
        lines += [(Span(f"  {name}"),) for name in later]
    return lines


def round_lines(applied: stages.Applied) -> list[Line]:
    """Sums up a round whose result has given way to the next one."""
    warnings = diagnostics_lines(applied.result.diagnostics)
    title = result_title(applied.result, applied.review.round_name)
    return [title, (), *warnings, ()] if warnings else [title]


def ending_lines(ending: stages.Applied | stages.Failed) -> list[Line]:
    """A pane is read from its top, so what is worst comes first."""
    if isinstance(ending, stages.Failed):
        title = (Span(f"{ending.run} FAILED", Role.ERROR),)
        return [title, (), *diagnostics_lines(ending.diagnostics)]
    return _result_lines(ending, rest_lines(ending))


def _result_lines(ending: stages.Applied, left: list[Line]) -> list[Line]:
    secrets, title = ending.review.secrets, result_title(ending.result, ending.review.round_name)
    if ending.review.lone:
        result = ending.result
        return [title, *_troubles(result, secrets), *left, *_remarks(result, secrets)]
    troubles, remarks = list[Line](), list[Line]()
    for name, root in ending.roots.items():
        if root.failure:
            troubles += _under(name, diagnostics_lines(root.failure.diagnostics))
        elif root.value:
            troubles += _under(name, _troubles(root.value, secrets)[1:])
            if not ending.review.roots[name].plan.is_empty or root.value.diagnostics:
                remarks += _under(name, _remarks(root.value, secrets)[1:])
    return [title, (), *_root_lines(ending), *troubles, *left, *remarks]


def _root_lines(ending: stages.Applied) -> list[Line]:
    """Says what happened to each root, beginning with those that did not end well."""
    width, lines = max(map(cells, ending.roots), default=0), list[Line]()
    for root in sorted(ending.roots.values(), key=lambda each: _WORST_FIRST.index(each.ending)):
        review = ending.review.roots.get(root.name)
        status = ended_status(root, "no changes")
        said = status.line
        if root.value and (root.value.failed or (review and not review.plan.is_empty)):
            said = result_title(root.value)
        lines.append(
            (status.mark, Span(f" {root.name}{' ' * (width - cells(root.name))}  "), *said)
        )
    return lines


def _troubles(result: ApplyResult, secrets: Mask) -> list[Line]:
    lines = missing_lines(result, secrets)
    if errors := [each for each in result.diagnostics if each.is_error]:
        lines += [(), *diagnostics_lines(errors)]
    return lines + undone_lines(result, secrets)


def _remarks(result: ApplyResult, secrets: Mask) -> list[Line]:
    lines: list[Line] = []
    if warnings := [each for each in result.diagnostics if not each.is_error]:
        lines += [(), *diagnostics_lines(warnings)]
    if result.outputs:
        outputs = text_lines(outputs_text(result.outputs, secrets), indent="  ")
        lines += [(), (Span("Outputs", Role.HEADING),), *outputs]
    return lines


def _under(root: str, lines: list[Line]) -> list[Line]:
    """Sets lines apart from those before, under the root's name if it is one of several."""
    if not lines or not root:
        return [(), *lines] if lines else []
    return [(), (Span(f"In {root}", Role.ACCENT),), *indented(lines, "  ")]
