"""Invokes an action during an apply, and names those that a failure has left uninvoked."""

import asyncio
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.applying.attempt import Attempt
from iac_core.applying.lost_triggers import is_spent
from iac_core.applying.plan_consistency import check_arguments
from iac_core.applying.recorder import Recorder
from iac_core.diagnostics import Diagnostic, Severity, error
from iac_core.evaluation.actions import condition_holds
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.events import Logged
from iac_core.lifecycle.actions import invoke_action, storable_config
from iac_core.masking.secrets import MASK, Secrets
from iac_core.plans.model import Change
from iac_core.plans.results import Ending, Outcome
from iac_core.state.model import State
from iac_core.values.model import Value
from iac_core.values.parts import leaves, marked_parts


class Invocations:
    """Journals an "after" action as owed from the start of its change, in case of a crash."""

    def __init__(self, planned: Sequence[Change], recorder: Recorder) -> None:
        self._recorder = recorder
        self._owed: set[ObjectAddress] = set()
        self._after: dict[InstanceAddress, list[ObjectAddress]] = {}
        for each in planned:
            if (by := each.address.trigger) and not by.event.is_before:
                self._after.setdefault(by.resource, []).append(each.address)

    async def before_change(self, resource: InstanceAddress) -> None:
        for address in self._after.get(resource, ()):
            self._owed.add(address)
            await self._recorder.intend(address, "trigger")

    async def finish(self) -> None:
        """Settles those that were not reached, since an apply that ends reports them itself."""
        await asyncio.gather(*(self._recorder.record({}, address) for address in self._owed))

    async def invoke(
        self, attempt: Attempt, action: DesiredInstance, resource: DesiredInstance | None
    ) -> None:
        """Invokes the action, if it is still what was approved. `resource` is what triggers it."""
        address, run = attempt.change.address, action.run
        if resource and address.trigger:
            trigger = resource.node.block.action_triggers[address.trigger.block]
            if not condition_holds(resource, trigger):
                detail = f"The condition for {address} was true in the plan, and is now false."
                raise error("The approved plan is no longer valid", detail, trigger.range)
        connection, config = replace(action.connect(), subject=address), action.config()
        kept = storable_config(connection, config)
        check_arguments(connection, attempt.change, kept, config)
        mask = _masking(run.secrets, config, kept)

        def progress(message: str) -> None:
            run.sink(Logged(attempt.position, address, "", mask(message)))

        await self._recorder.intend(address, "invoke")
        self._owed.discard(address)
        reply = await invoke_action(connection, config, progress)
        attempt.release()
        # If the provider was lost, the action stays in flight for the next run to name.
        await self._recorder.record({}, None if reply.lost else address)
        said = [
            replace(d, summary=mask(d.summary), detail=mask(d.detail)) for d in reply.diagnostics
        ]
        run.report_from_provider(address, lambda _: action.node.range, said)


def _masking(secrets: Secrets, *configs: Value) -> Callable[[str], str]:
    """An action may echo its own secrets, so those are hidden however short they are."""
    parts = (part for config in configs for part in marked_parts(config))
    own = {leaf for part in parts for leaf in leaves(part) if isinstance(leaf, str) and leaf}
    short = sorted((text for text in own if not secrets.holds(text)), key=len, reverse=True)

    def hide(text: str, wanted: Sequence[str]) -> str:
        if not wanted:
            return text
        return MASK.join(hide(piece, wanted[1:]) for piece in text.split(wanted[0]))

    return lambda text: hide(secrets.mask(text), [MASK, *short] if short else ())


def lost_invocations(
    outcomes: Sequence[Outcome], prior: State, state: State
) -> Iterator[Diagnostic]:
    """Warns of each unfinished action whose change is made, since no plan will trigger it again."""
    by_address = {each.address: each for each in outcomes}
    for each in outcomes:
        by = each.address.trigger
        if by is None or each.ending is Ending.DONE:
            continue
        stored = state.objects.get(resource := ObjectAddress(by.resource))
        if stored and not stored.tainted and is_spent(by_address[resource], prior, state):
            yield Diagnostic(
                Severity.WARNING,
                "Action will not be triggered again",
                f"{by.resource} has been changed, but {each.address.instance} has not run to its "
                f"end. To run it, apply with -invoke='{each.address.instance}'",
                each.change.range,
            )
