"""`plan -all`: each root is planned against the planned outputs of the roots that it reads."""

import asyncio
from collections.abc import Iterator, Mapping
from functools import partial

from msgspec.structs import replace

from iac_core import operations
from iac_core.backends.identity import StateIdentity
from iac_core.graphs import reachable
from iac_core.operations.roots.each import busy_at_once
from iac_core.operations.roots.handover import Handover
from iac_core.operations.roots.schedule import NotNow, RootsContext, in_order
from iac_core.operations.roots.shared_states import Namesakes, checked_lineages
from iac_core.operations.roots_request import RootsPlanRequest
from iac_core.operations.sources import Sources
from iac_core.planning.upstream import PlannedOutputs, planned_outputs
from iac_core.plans.model import Action, Plan, PlanMode
from iac_core.plans.roots import RepositoryPlan
from iac_core.repository.model import Repository
from iac_core.repository.readers import OutsideReaders, reader_warnings
from iac_core.stopping import Stop


async def plan_roots(
    context: RootsContext, request: RootsPlanRequest, *, for_review: bool = True
) -> RepositoryPlan:
    """A plan that only proves something needs neither git's word nor the policies'."""
    repository, mode = context.repository, request.mode
    needs = repository.needs_among(request.roots)
    # A destroy or a refresh promises its readers nothing, so they read the stored states.
    waits = needs if mode is PlanMode.NORMAL else dict.fromkeys(needs, ())
    plans: dict[str, Plan] = {}
    reviewed = partial(operations.plan.plan_root, checkouts={})
    plan_root = reviewed if for_review else operations.plan.bare_plan
    earlier, handover = _earlier_plans(request), Handover(context, waits)
    namesakes = Namesakes(repository, waits)

    def upstream_in(found: Mapping[str, Plan], name: str) -> dict[StateIdentity, PlannedOutputs]:
        return dict(_upstream(repository, name, found)) if mode is PlanMode.NORMAL else {}

    surveys: list[asyncio.Task[OutsideReaders]] = []

    def outsiders(name: str) -> asyncio.Task[OutsideReaders]:
        if not surveys:
            own = repository.roots[name].environment
            environ = {k: v for k, v in context.settings(name).environ.items() if k not in own}
            survey = partial(OutsideReaders, repository.top, environ)
            surveys.append(
                asyncio.create_task(context.channel.stop.in_thread(survey, Stop.GRACEFUL))
            )
        return surveys[0]

    async def plan(name: str) -> Plan:
        own = request.roots[name]
        for need in waits[name]:
            if _must_wait(repository, name, need, plans[need]):
                raise NotNow(need)
        upstream = upstream_in(plans, name)
        if name in earlier and name not in request.outdated:
            is_as_asked = earlier[name].options == own.options
            if is_as_asked and _is_same(upstream_in(earlier, name), upstream):
                return plans.setdefault(name, earlier[name])
        sources = Sources(context.settings(name), own.overlay, upstream=upstream)
        work = partial(plan_root, request=own, alone=False)
        made = await namesakes.planning(
            name, lambda: context.perform(name, work, sources, providers=True, handover=handover)
        )
        # A later round leaves out the readers that an earlier one has finished.
        if own.options.round == 1 and not made.errored:
            reads = (r for other in repository.readers(name) for r in repository.reads_of(other))
            left_out = [r for r in reads if r.root == name and r.reader not in request.roots]
            warnings = reader_warnings(made, repository, left_out)
            if made.altered_outputs:
                warnings += (await outsiders(name)).warnings(made, repository.roots[name])
            made = replace(made, diagnostics=(*made.diagnostics, *warnings))
        plans[name] = made
        return plans[name]

    at_once = busy_at_once(context)
    results = await in_order(context, waits, plan, lambda p: p.errored, at_once, handover)
    return RepositoryPlan(mode, checked_lineages(repository, results), needs)


def _earlier_plans(request: RootsPlanRequest) -> dict[str, Plan]:
    roots = request.earlier.roots if request.earlier else {}
    return {
        name: root.value for name, root in roots.items() if root.value and not root.value.errored
    }


def _is_same(
    before: Mapping[StateIdentity, PlannedOutputs], now: Mapping[StateIdentity, PlannedOutputs]
) -> bool:
    return before.keys() == now.keys() and all(now[at].is_same(before[at]) for at in now)


def _used(repository: Repository, reader: str, other: str) -> frozenset[str] | None:
    """Returns the outputs of `other` that the reader uses, or None if it may use any."""
    reads = [
        read for read in repository.reads_of(reader) if read.root == other or not read.identity
    ]
    if any(read.outputs == "all" for read in reads):
        return None
    return frozenset(name for read in reads for name in read.outputs)


def _upstream(
    repository: Repository, reader: str, plans: Mapping[str, Plan]
) -> Iterator[tuple[StateIdentity, PlannedOutputs]]:
    others = set(repository.needs(reader))
    if not all(read.identity for read in repository.reads_of(reader)):
        # Planning may find that such a read leads to any root that comes before.
        others = reachable(others, repository.needs)
    for other in others & plans.keys():
        planned = planned_outputs(other, plans[other], _used(repository, reader, other))
        if planned and (identity := repository.roots[other].identity):
            yield identity, planned


def _must_wait(repository: Repository, reader: str, need: str, plan: Plan) -> bool:
    """A root need not wait for blocks of another that none of the outputs it uses come from."""
    # A read that may be of this state gets no planned outputs, so it waits for the real ones.
    may_read = any(need in read.resembles for read in repository.reads_of(reader))
    if may_read and any(each.action is not Action.NO_OP for each in plan.outputs):
        return True
    if not plan.deferred:
        return False
    is_read = any(read.root == need for read in repository.reads_of(reader))
    if not is_read or need in repository.roots[reader].after:
        return True
    used = _used(repository, reader, need)
    return any(
        each.kind == "output" and (used is None or each.address.removeprefix("output.") in used)
        for each in plan.deferred
    )
