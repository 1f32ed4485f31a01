"""Plain output names each root above its part, and ends with a line for each."""

from collections.abc import Mapping

from iac_core.plans.roots import RootEnding, RootResult
from iac_tui.present.text.lines import Line, Role, Span, cells, safe

_WIDEST_NAME = 40


def root_heading(name: str, state: str) -> Line:
    return Span(f"Root {name}", Role.HEADING), Span(f"  {state}" * bool(state), Role.MUTED)


def ending_lines(roots: Mapping[str, RootResult[object]], texts: Mapping[str, Line]) -> list[Line]:
    """`texts` has the words for the roots that have more to say than how they ended."""
    widths = {name: cells(safe(name)) for name in roots}
    column = min(max(widths.values(), default=0), _WIDEST_NAME)
    return [
        (
            Span(f"  {name}{' ' * (column - widths[name])}  ", Role.HEADING),
            *(texts.get(name) or (_ending(root),)),
        )
        for name, root in roots.items()
    ]


def _ending(root: RootResult[object]) -> Span:
    other = root.blocked_by
    match root.ending:
        case RootEnding.DONE:
            return Span("Done.", Role.SUCCESS)
        case RootEnding.FAILED:
            return Span("FAILED.", Role.ERROR)
        case RootEnding.SKIPPED:
            return Span(
                f"Skipped: {f'{other} failed' if other else 'the run was stopped'}.", Role.WARNING
            )
        case RootEnding.LATER:
            return Span(f"Waits for a later round, after {other}.", Role.WARNING)
        case RootEnding.HELD:
            return Span(f"Held back{f', with {other}' * bool(other)}.", Role.WARNING)
