"""When the app ends, it leaves these lines on the terminal and gives this exit code."""

from iac_core.plans.rounds import replacements_left
from iac_tui.present.console import outputs_text
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.rounds import left_lines, round_name
from iac_tui.present.results import missing_lines, result_title, undone_lines
from iac_tui.present.text.lines import Line, Role, Span, text_lines
from iac_tui.session import stages
from iac_tui.session.session import Session


def exit_code(session: Session) -> int:
    """A failed apply is made good only by another, or by a plan that finds nothing left to do."""
    stage, last = session.workflow.stage, session.applier.ending
    if isinstance(stage, stages.Reviewing) and (stage.problems or stage.review.plan.errored):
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
    stage, last = session.workflow.stage, session.applier.ending
    lines = [line for each in session.applier.earlier_rounds for line in round_lines(each)]
    nothing_left = (
        isinstance(stage, stages.Reviewing)
        and stage.review.plan.is_empty
        and not (stage.problems or stage.review.held or stage.review.held_later)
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
    elif session.applier.finished_round and not nothing_left:
        lines.append((Span("The state is whole. Plan again to carry on.", Role.WARNING),))
    elif last is None and session.launch.must_apply and exit_code(session):
        lines.append((Span("Nothing was applied.", Role.WARNING),))
    return lines


def rest_lines(applied: stages.Applied) -> list[Line]:
    """Says what the rounds have left, with the replacements that a new run would not know of."""
    review = applied.review
    lines = left_lines(review.plan)
    due = replacements_left(review.plan, applied.result.outcomes) if round_name(review.plan) else []
    if due:
        note = Span("  a new run needs -replace for each", Role.MUTED)
        lines += [(), (Span(f"Still to be replaced ({len(due):,})", Role.WARNING), note)]
        lines += [(Span(f"  {review.name(address)}"),) for address in due]
    return lines


def round_lines(applied: stages.Applied) -> list[Line]:
    """Sums up a round whose result has given way to the next one."""
    warnings = diagnostics_lines(applied.result.diagnostics)
    title = result_title(applied.result, round_name(applied.review.plan))
    return [title, (), *warnings, ()] if warnings else [title]


def ending_lines(ending: stages.Applied | stages.Failed) -> list[Line]:
    """A pane is read from its top, so what is worst comes first."""
    if isinstance(ending, stages.Failed):
        title = (Span(f"{ending.run} FAILED", Role.ERROR),)
        return [title, (), *diagnostics_lines(ending.diagnostics)]
    return _result_lines(ending, rest_lines(ending))


def _result_lines(ending: stages.Applied, left: list[Line]) -> list[Line]:
    result, secrets = ending.result, ending.review.secrets
    lines = [result_title(result, round_name(ending.review.plan)), *missing_lines(result, secrets)]
    if errors := [each for each in result.diagnostics if each.is_error]:
        lines += [(), *diagnostics_lines(errors)]
    lines += undone_lines(result, secrets) + left
    if warnings := [each for each in result.diagnostics if not each.is_error]:
        lines += [(), *diagnostics_lines(warnings)]
    if result.outputs:
        outputs = text_lines(outputs_text(result.outputs, secrets), indent="  ")
        lines += [(), (Span("Outputs", Role.HEADING),), *outputs]
    return lines
