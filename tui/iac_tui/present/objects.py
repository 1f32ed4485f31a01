"""This module lists the attributes of one object in a state."""

from collections.abc import Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import Mask
from iac_core.state.model import StoredObject
from iac_core.values.model import Value
from iac_core.values.parts import marked_parts
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.view import DEFAULT_VIEW, DiffLine, View
from iac_tui.present.diff.whole import object_diff
from iac_tui.present.plan.details import prose
from iac_tui.present.text.addresses import address_text
from iac_tui.present.text.lines import Line, Role, Span


def object_lines(
    address: ObjectAddress,
    stored: StoredObject,
    value: Value,
    secrets: Mask,
    view: View = DEFAULT_VIEW,
) -> list[DiffLine]:
    body = object_body(stored, value, secrets, view)
    return prose([object_title(address, stored, secrets)], view) + body


def object_title(address: ObjectAddress, stored: StoredObject, secrets: Mask) -> Line:
    name = Span(address_text(address, secrets), Role.HEADING)
    tainted = Span("  tainted: the next apply replaces it", Role.WARNING)
    return (name, tainted) if stored.tainted else (name,)


def object_body(
    stored: StoredObject, value: Value, secrets: Mask, view: View, dependents: Sequence[str] = ()
) -> list[DiffLine]:
    facts = [secrets.mask(str(stored.provider))]
    if stored.dependencies:
        facts.append(f"depends on {', '.join(stored.dependencies)}")
    if dependents:
        facts.append(f"needed by {', '.join(dependents)}")
    head: list[Line] = [*((Span(f"  {fact}", Role.MUTED),) for fact in facts), ()]
    return prose(head, view) + object_diff(
        value, value, Redaction(secrets, marked_parts(value)), view
    )
