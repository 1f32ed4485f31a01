"""Cleans up the state once an apply's steps are over."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import InstanceAddress, Mode, ModuleAddress, ObjectAddress
from iac_core.applying.apply_graph import Schedule
from iac_core.applying.attempt import Attempt
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.scheduler import Scheduler
from iac_core.evaluation.targeting import Selection
from iac_core.events import Status
from iac_core.state.model import CheckResult, State


def latest_checks(
    planned: Sequence[CheckResult], applied: Sequence[CheckResult]
) -> tuple[CheckResult, ...]:
    """Merges check results. What the apply did not check again stands as the plan found it."""
    results = {result.address: result for result in planned}
    results |= {result.address: result for result in applied if result.objects}
    return tuple(results.values())


def spent_data(state: State, selection: Selection) -> Iterator[ObjectAddress]:
    """Yields the data sources that a destroy removes: those that no surviving object needs."""
    users: dict[str, set[ModuleAddress]] = defaultdict(set)
    for address, stored in state.objects.items():
        for dependency in stored.dependencies:
            users[dependency].add(address.instance.module)
    for address in state.objects:
        instance, module = address.instance, address.instance.module
        chosen = selection.targets(instance) and not selection.excludes(instance)
        if instance.resource.mode is Mode.DATA and chosen:
            needing = users[str(instance.config)]
            if module not in needing and all(user.path == module.path for user in needing):
                yield address


def empty_resources_after(
    state: State,
    schedule: Schedule,
    scheduler: Scheduler,
    attempts: Mapping[int, Attempt],
    evaluator: Evaluator,
) -> dict[InstanceAddress, ProviderAddress]:
    """Returns the resources that OpenTofu leaves listed with no objects when an apply fails.

    It lists one when it works out its instances, and strikes it off when its last object goes or a
    create returns nothing.
    """
    turns = {position: turn for turn, position in enumerate(scheduler.ended)}
    listed = {address: (-1, provider) for address, provider in state.empty_resources.items()}
    for node, waits in schedule.expansions.items():
        if all(scheduler.statuses[position] is Status.DONE for position in waits):
            turn = max((turns[position] for position in waits), default=-1)
            for scope in evaluator.scopes(node.module.path):
                address = InstanceAddress(scope.address, node.address.resource)
                listed[address] = turn, node.binding.address
    for position, attempt in attempts.items():
        address = replace(attempt.change.address.instance, key=None)
        touched = attempt.took_effect or attempt.reached_provider
        if touched and address in listed and listed[address][0] < turns[position]:
            del listed[address]
    occupied = {replace(address.instance, key=None) for address in state.objects}
    return {a: provider for a, (_, provider) in listed.items() if a not in occupied}
