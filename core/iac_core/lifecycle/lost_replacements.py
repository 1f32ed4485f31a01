"""Warns of a replacement that `replace_triggered_by` calls for, and that no later plan will have.

A trigger fires only in the plan that changes it, and the state does not record that it did.
"""

from collections.abc import Iterable
from shlex import quote

from iac_core.addresses.resources import InstanceAddress
from iac_core.diagnostics import Diagnostic, Range, Severity


def lost_replacement(
    instances: Iterable[InstanceAddress], cause: str, range: Range | None
) -> Diagnostic:
    """Builds the warning. `cause` says why the instances, all of one block, are not replaced."""
    flags = " ".join(f"-replace={quote(str(instance))}" for instance in instances)
    detail = f"{cause} No later plan has this replacement by itself. To get it, plan with {flags}"
    return Diagnostic(
        Severity.WARNING, "Triggered replacement will not be planned again", detail, range
    )
