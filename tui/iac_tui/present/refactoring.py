"""A refactoring is shown as its proof, then its notes, then the diff of each file."""

from collections.abc import Iterator

from iac_core.api import FileEdit, Mask, Refactoring, RootProof
from iac_tui.present.diff.layout import lay_out
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.rows import Sheet, Spot
from iac_tui.present.diff.text import compare_lines
from iac_tui.present.diff.view import DiffLine, View
from iac_tui.present.plan.details import change_diff, prose
from iac_tui.present.plan.items import item_title
from iac_tui.present.plan.kinds import kind_of
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.totals import sentence
from iac_tui.present.plan.wording import fate
from iac_tui.present.text.lines import Line, Role, Span, counted, text_lines


def edit_lines(refactoring: Refactoring, mask: Mask, view: View) -> list[DiffLine]:
    sheet, redaction = Sheet(view), Redaction(mask)
    for edit in refactoring.files:
        label = (Span(edit.name, Role.HEADING),)
        spot = Spot(redaction, label, place=(edit.name,)).noting(_file_note(edit))
        compare_lines(sheet, spot, *map(redaction.with_stand_ins, edit.shown), is_code=True)
    return lay_out(sheet.rows, view)


def _file_note(edit: FileEdit) -> str:
    return "new file" if edit.before is None else "file is removed" if edit.after is None else ""


def proof_lines(refactoring: Refactoring, mask: Mask, view: View) -> list[DiffLine]:
    """Says what each root plans with the edits, and shows the changes that nobody asked for."""
    lines = prose(_verdict(refactoring, mask), view)
    for proof in refactoring.proofs:
        lines += _other_changes(proof, mask, view)
    notes = (text_lines(mask.mask_message(f"Note: {note}")) for note in refactoring.notes)
    if said := [line for note in notes for line in note]:
        lines += prose([(), *said], view)
    return lines


def _verdict(refactoring: Refactoring, mask: Mask) -> Iterator[Line]:
    proofs = refactoring.proofs
    if not proofs:
        yield (Span("No plan has checked these edits.", Role.WARNING),)
    elif others := sum(len(proof.others) for proof in proofs):
        yield (
            Span(
                f"With these edits, {counted(others, 'other object')} would change:", Role.WARNING
            ),
        )
    else:
        yield (
            Span(f"✓ Planned with these edits in {counted(len(proofs), 'root')}:", Role.SUCCESS),
        )
    width = max((len(_root_name(proof)) for proof in proofs), default=0)
    for proof in proofs:
        before, after = (
            sentence(Review(plan, mask).totals) for plan in (proof.before, proof.after)
        )
        yield Span(f"  {_root_name(proof):{width}}  ", Role.HEADING), *after
        if before != after and not proof.before.is_empty:
            was = "".join(span.text for span in before).removeprefix("Plan: ")
            yield (Span(f"  {'':{width}}  Without them: {was}", Role.MUTED),)
    yield from transfer_lines(refactoring)


def transfer_lines(refactoring: Refactoring) -> list[Line]:
    if not (move := refactoring.transfer):
        return []
    source, destination = move.source.root, move.destination.root
    said = f"Its objects move from the state of {source} to that of {destination} at once."
    return [(Span(said, Role.WARNING),)]


def _root_name(proof: RootProof) -> str:
    return "this root" if proof.root == "." else proof.root


def _other_changes(proof: RootProof, mask: Mask, view: View) -> Iterator[DiffLine]:
    review = Review(proof.after, mask)
    for change in proof.others:
        where = Span(f" in {_root_name(proof)} would be {fate(change)}", kind_of(change).role)
        yield from prose([(), (*item_title(review, change), where)], view)
        yield from (
            DiffLine((Span("  "), *each.line)) for each in change_diff(review, change, view)
        )
