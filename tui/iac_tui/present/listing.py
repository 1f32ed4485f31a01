"""Describes listed objects, the types that could not be listed, and a draft of imports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from iac_core.api import Discovered, Found, ImportDraft, ListResult, Mask, TypeGuide, TypeListed
from iac_tui.present.text.lines import Line, Role, Span, counted


def name_of(found: Found, mask: Mask) -> str:
    return mask.mask(found.display_name or found.identity_text)


def list_lines(result: ListResult, mask: Mask) -> Iterator[Line]:
    """Lays out one list's objects as Terraform does."""
    identities = [mask.mask(each.identity_text) for each in result.objects]
    width = max(map(len, identities), default=0)
    for found, identity in zip(result.objects, identities, strict=True):
        name = mask.mask(found.display_name)
        yield (Span(f"{mask.mask(result.address)}   {identity:{width}}   {name}"),)
    if identities:
        yield ()


def discovered_lines(result: Discovered, mask: Mask) -> Iterator[Line]:
    by_type = defaultdict(list)
    for found in result.objects:
        by_type[found.type].append(found)
    for type, objects in sorted(by_type.items()):
        yield Span(type, Role.HEADING), Span(f" ({len(objects)})", Role.MUTED)
        for found in objects:
            parent = f"  of {name_of(found.parent, mask)}" if found.parent else ""
            identity = Span(f"  {mask.mask(found.identity_text)}", Role.MUTED)
            yield Span(f"  {name_of(found, mask)}{parent}"), identity
        yield ()
    yield from problem_lines(result.types)
    found_text = (
        f"Found {counted(len(result.objects), 'object')} of {counted(len(by_type), 'type')}"
    )
    managed = f" Left out {result.managed} that a root manages." if result.managed else ""
    yield Span(f"{found_text} that no root manages.", Role.SUCCESS), Span(managed)


def problem_lines(types: Sequence[TypeListed]) -> Iterator[Line]:
    for was_tried, words in (True, "could not be listed in full"), (False, "was not listed"):
        if troubled := [each for each in types if each.problem and each.was_tried is was_tried]:
            words = words.replace("was", "were") if len(troubled) > 1 else words
            yield (Span(f"{counted(len(troubled), 'type')} {words}:", Role.WARNING),)
            for each in troubled:
                yield Span(f"  {each.type}"), Span(f"  {each.problem}", Role.MUTED)
            yield ()


def left_out_lines(draft: ImportDraft, mask: Mask) -> Iterator[Line]:
    if draft.left_out:
        yield (
            Span(
                f"No code was written for {counted(len(draft.left_out), 'object')}:", Role.WARNING
            ),
        )
        for found, reason in draft.left_out:
            yield Span(f"  {found.type} {name_of(found, mask)}"), Span(f"  {reason}", Role.MUTED)


def draft_lines(draft: ImportDraft, mask: Mask) -> Iterator[Line]:
    """Tells what a draft leaves out, and where its plan is more than imports."""
    yield from left_out_lines(draft, mask)
    if changing := [each.name for each in draft.adopted if each.changes]:
        words = (
            f"The plan will also update {counted(len(changing), 'object')}, whatever the arguments:"
        )
        yield (Span(words, Role.WARNING),)
        yield from ((Span(f"  {name}"),) for name in changing)
    if draft.variables:
        yield (Span("Secrets are not written. Give these variables their values:", Role.WARNING),)
        yield from ((Span(f"  {name}"),) for name in draft.variables)


def guide_text(type: str, guide: TypeGuide) -> str:
    """Says what identifies an object of the type."""
    if parts := [part for part in guide.identity if part.required] or guide.identity:
        named = (
            f"{p.name} ({p.description.rstrip('.')})" if p.description else p.name for p in parts
        )
        known = f"It is identified by {' and '.join(named)}."
    else:
        required = f" Its required arguments are {', '.join(guide.required)}." * bool(
            guide.required
        )
        known = f"The Import section of its provider's docs gives the id.{required}"
    return f"{type} {'can' if guide.can_be_listed else 'cannot'} be listed. {known}"
