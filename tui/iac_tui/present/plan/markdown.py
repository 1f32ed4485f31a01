"""A review is written as Markdown for a pull request, with all users' text inside code fences."""

import re
from collections.abc import Iterable

from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.diff.view import WHOLE
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.plan.details import check_lines, later_lines, output_diff
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.plain import drift_lines, listed_lines
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.rounds import round_name
from iac_tui.present.text.lines import Line, Role, Span, plain

_TICKS = re.compile("`+")
_COLUMN = {"+": "+", "-": "-", "~": "!", "±": "!"}


def plan_markdown(review: Review) -> str:
    headline, *named = confirmation_lines(review)
    name = round_name(review.plan)
    parts = [f"### {name}{' · ' * bool(name)}{plain(headline)}"]
    if named:
        parts.append(fenced(map(plain, named[1:]), "text"))
    if review.plan.diagnostics:
        lines = diagnostics_lines(map(review.secrets.mask_diagnostic, review.plan.diagnostics))
        parts += ["#### Errors and warnings", fenced(map(plain, lines), "text")]
    if review.failed_checks:
        lines = [line for check in review.failed_checks for line in check_lines(review, check)]
        parts += ["#### Failed checks", fenced(map(plain, lines), "text")]
    for kind in Kind:
        blocks = [listed_lines(review, c) for c in review.changes if kind_of(c) is kind]
        parts += _section(kind.word.capitalize(), blocks, kind in (Kind.REPLACE, Kind.DELETE))
    parts += _section("Later", [later_lines(review, each) for each in review.later])
    parts += _section("Changed outside", [drift_lines(review, drift) for drift in review.drift])
    outputs = [[line.line for line in output_diff(review, o, WHOLE)] for o in review.outputs]
    return "\n\n".join([*parts, *_section("Outputs", outputs)]) + "\n"


def _section(title: str, blocks: list[list[Line]], is_open: bool = False) -> list[str]:
    if not blocks:
        return []
    lines = [text for block in blocks for text in ("", *map(_signed, block))][1:]
    opening = f"<details{' open' * is_open}><summary>{title} ({len(blocks):,})</summary>"
    return [opening, fenced(lines, "diff"), "</details>"]


def _signed(line: Line) -> str:
    """The first column gives the colour. It comes from the line's sign, never from its text."""
    for position, span in enumerate(line[:2]):
        sign = span.text.strip()
        if span.role is not Role.PLAIN and sign in _COLUMN:
            moved = Span(span.text.replace(sign, " ") if sign in "+-" else span.text)
            return _COLUMN[sign] + plain((*line[:position], moved, *line[position + 1 :]))
    return f" {plain(line)}" if line else ""


def fenced(lines: Iterable[str], language: str) -> str:
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in _TICKS.findall(text))])
    return f"{fence}{language}\n{text}\n{fence}"
