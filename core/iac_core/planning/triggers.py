"""`replace_triggered_by`."""

from collections.abc import Sequence

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.diagnostics import error
from iac_core.evaluation.desired import Desired
from iac_core.planning.ledger import Ledger
from iac_core.plans.model import Action, Change
from iac_core.values.model import same
from iac_core.values.paths import Path, at_path
from iac_core.values.rebuild import without_marks


def triggering_changes(ledger: Ledger, desired: Desired) -> tuple[InstanceAddress, ...]:
    """The first change, in its own module instance, that calls for a replacement, if any."""
    module = desired.address.module
    for trigger, key in desired.triggers():
        if trigger.resource.mode is Mode.EPHEMERAL:
            # It is only ever opened, which is no change.
            continue
        instance = InstanceAddress(module, trigger.resource, key)
        changes: Sequence[Change]
        if key is None and not trigger.path:
            changes = ledger.planned(instance.config, module)
        else:
            changes = list(filter(None, [ledger.changes.get(ObjectAddress(instance))]))
        if not changes:
            detail = f"{instance} is not in this plan, so it cannot trigger a replacement."
            raise error("Invalid replace_triggered_by", detail, trigger.range)
        for change in changes:
            if _fires(change, trigger.path):
                return (change.address.instance,)
    return ()


def _fires(change: Change, path: Path) -> bool:
    if change.action is not Action.UPDATE and not change.action.replaces:
        return False
    if not path:
        return True
    before, after = (
        at_path(without_marks(change.before), path),
        at_path(without_marks(change.after), path),
    )
    return before is not after if before is None or after is None else not same(before, after)
