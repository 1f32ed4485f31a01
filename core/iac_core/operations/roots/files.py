"""Saves and opens the plan of several roots, and gives its JSON."""

from pathlib import Path

from msgspec import Raw, json

from iac_core import disk, operations
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error, reported
from iac_core.encryption.cipher import is_sealed
from iac_core.masking.secrets import Secrets
from iac_core.operations.context import OperationContext
from iac_core.operations.files import read_file
from iac_core.operations.review import reopened
from iac_core.operations.roots.schedule import RootsContext
from iac_core.operations.sources import Sources
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_core.plans.saved.file import decode_plan, decode_roots, encode_plan, encode_roots
from iac_core.plans.saved.records import SavedRoot, SavedRoots
from iac_core.plans.secrets import collect_plan_secrets

_ONLY_SUMMARY = "The run that made this plan printed the details."


async def save_plan(context: RootsContext, plan: RepositoryPlan, path: Path) -> None:
    roots = []
    for name, root in plan.roots.items():
        data = await _sealed(context, name, root.value) if root.value else None
        errors = tuple(
            f"{each.summary} ({each.range})" if each.range else each.summary
            for each in (root.failure.diagnostics if root.failure else ())
            if each.is_error
        )
        needs = plan.needs[name]
        roots.append(SavedRoot(name, root.ending.value, needs, root.blocked_by, data, errors))
    with reported("write the plan", str(path)):
        disk.write_file(path, encode_roots(SavedRoots(plan.mode.value, roots)))


async def _sealed(context: RootsContext, name: str, plan: Plan) -> bytes:
    async def seal(root: OperationContext) -> bytes:
        return await root.reading(lambda: root.sources.encryption.plan.seal(encode_plan(plan)))

    return await context.perform(name, seal, Sources(context.settings(name), plan=plan))


async def open_plan(context: RootsContext, path: Path, secrets: Secrets) -> RepositoryPlan:
    record, roots = decode_roots(read_file(path), path.name), {}
    for root in record.roots:
        plan = None
        if root.plan is not None:
            plan = decode_plan(await _opened(context, root.name, root.plan), path.name)
            collect_plan_secrets(plan, secrets)
            if root.name in context.repository.roots:
                plan = await _reopened(context, root.name, plan)
        errors = [Diagnostic(Severity.ERROR, summary, _ONLY_SUMMARY) for summary in root.errors]
        failure = DiagnosticError(*errors) if errors else None
        roots[root.name] = RootResult(
            root.name, RootEnding(root.status), plan, failure, root.blocked_by
        )
    return RepositoryPlan(PlanMode(record.mode), roots, {r.name: r.needs for r in record.roots})


async def _reopened(context: RootsContext, name: str, plan: Plan) -> Plan:
    return await context.perform(name, lambda root: root.reading(lambda: reopened(root, plan)))


async def _opened(context: RootsContext, name: str, data: bytes) -> bytes:
    """A root that enforces encryption refuses a plan in the clear, so the root is asked first."""
    if name not in context.repository.roots:
        if is_sealed(data):
            detail = f'The plan of "{name}" is encrypted. Open it in the repository that it is for.'
            raise error("Plan is encrypted", detail)
        return data

    async def open_sealed(root: OperationContext) -> bytes:
        return await root.reading(lambda: root.sources.encryption.plan.open(data))

    return await context.perform(name, open_sealed)


async def plan_as_json(context: RootsContext, plan: RepositoryPlan) -> bytes:
    """`roots` holds the plans that an apply would carry out, or that failed halfway."""
    documents, left = {}, {}
    for name, root in plan.roots.items():
        if root.value and root.ending is not RootEnding.HELD:
            documents[name] = Raw(await _root_as_json(context, name, root.value))
        else:
            left[name] = {"status": root.ending.value, "blocked_by": root.blocked_by or None}
    return json.encode(
        {
            "roots": documents,
            "not_planned": left,
            "errored": plan.errored,
            "complete": plan.is_complete and not plan.errored,
        }
    )


async def _root_as_json(context: RootsContext, name: str, plan: Plan) -> bytes:
    return await context.perform(
        name,
        lambda root: operations.show.plan_as_json(root, plan),
        Sources(context.settings(name), plan=plan),
    )
