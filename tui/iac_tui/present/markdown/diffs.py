"""Gives each item's diff in a folding section. Short of room, an item keeps only its first line."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from iac_tui.present.diff.view import WHOLE
from iac_tui.present.markdown.fitting import Part, clipped, code, fenced, fullest, size
from iac_tui.present.plan.details import later_lines, output_diff
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.plain import by_importance, difference_line, drift_lines, listed_lines
from iac_tui.present.plan.review import Review
from iac_tui.present.text.lines import Line, Role, Span, plain, safe

_COLUMN = {"+": "+", "-": "-", "~": "!", "±": "!"}
_OPEN = {kind.word.capitalize() for kind in (Kind.REPLACE, Kind.DELETE)}
_LAST = len(Kind)
_FOLDED = (
    "To fit one comment, {:,} of {:,} diffs are folded{}. "
    "`iac-tui show` with the plan's file prints them all."
)


class _Block(Struct, frozen=True):
    root: str
    section: str
    rank: int
    text: str


def diffs_part(reviews: Iterable[Review]) -> Part:
    blocks = [block for review in reviews for block in _blocks(review)]
    # Within a rank the short ones come first, so that one huge diff does not crowd out the rest.
    order = sorted(range(len(blocks)), key=lambda at: (blocks[at].rank, len(blocks[at].text)))
    sections: dict[tuple[str, str], int] = {}
    for block in blocks:
        sections[block.root, block.section] = sections.get((block.root, block.section), 0) + 1

    def text_of(whole: Sequence[int], named: Sequence[int]) -> str:
        shown = {at: clipped(blocks[at].text.partition("\n")[0]) for at in named}
        shown |= {at: blocks[at].text for at in whole}
        parts = list(_sections([(blocks[at], shown[at]) for at in sorted(shown)], sections))
        if len(whole) < len(blocks):
            left = len(blocks) - len(shown)
            unnamed = f", and {left:,} of those are only counted" * bool(left)
            parts.append(_FOLDED.format(len(blocks) - len(whole), len(blocks), unnamed))
        return "\n\n".join(parts)

    def part(room: int) -> str:
        if size(whole := text_of(order, ())) <= room:
            return whole
        small = [at for at in order if len(blocks[at].text) < room // 2][:room]
        first = order[:room]
        return (
            fullest(len(small), lambda count: text_of(small[:count], first), room)
            or fullest(len(first), lambda count: text_of((), first[:count]), room)
            or ""
        )

    return part


def _blocks(review: Review) -> Iterator[_Block]:
    def block(section: str, rank: int, lines: Iterable[Line]) -> _Block:
        return _Block(review.root, section, rank, "\n".join(map(_signed, lines)))

    for change in by_importance(review):
        kind = kind_of(change)
        yield block(kind.word.capitalize(), kind.rank, listed_lines(review, change))
    yield from (block("Later", _LAST, later_lines(review, each)) for each in review.later)
    for drift in review.drift:
        if review.leads_to_change(drift.change):
            yield block("Changed outside", _LAST, drift_lines(review, drift))
        elif review.totals.refresh_only:
            yield block("Differs from the state", _LAST, drift_lines(review, drift))
        else:
            yield block("Differs from the state", _LAST, [difference_line(review, drift)])
    for output in review.outputs:
        yield block("Outputs", _LAST, (each.line for each in output_diff(review, output, WHOLE)))


def _sections(
    shown: Iterable[tuple[_Block, str]], totals: dict[tuple[str, str], int]
) -> Iterator[str]:
    roots: dict[str, dict[str, list[str]]] = {}
    for block, text in shown:
        roots.setdefault(block.root, {}).setdefault(block.section, []).append(text)
    for root, sections in roots.items():
        if root:
            yield f"#### Changes in {code(safe(root))}"
        for title, texts in sections.items():
            total = totals[root, title]
            more = [f"  … {total - len(texts):,} more"] * (len(texts) < total)
            spaced = (f"{text}\n" if "\n" in text else text for text in texts)
            yield f"<details{' open' * (title in _OPEN)}><summary>{title} ({total:,})</summary>"
            yield fenced(["\n".join([*spaced, *more]).removesuffix("\n")], "diff")
            yield "</details>"


def _signed(line: Line) -> str:
    """The first column gives the colour. It comes from the line's sign, never from its text."""
    for position, span in enumerate(line[:2]):
        sign = span.text.strip()
        if span.role is not Role.PLAIN and sign in _COLUMN:
            moved = Span(span.text.replace(sign, " ") if sign in "+-" else span.text)
            return _COLUMN[sign] + plain((*line[:position], moved, *line[position + 1 :]))
    return f" {plain(line)}" if line else ""
