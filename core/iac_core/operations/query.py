"""`query`: runs the `list` blocks of the root's query files."""

from collections.abc import Iterable, Sequence
from contextlib import aclosing

from msgspec.structs import replace

from iac_core.addresses.resources import Mode, ResourceName
from iac_core.config.query_files import read_query_files
from iac_core.diagnostics import Diagnostics, collecting, error
from iac_core.listing.drafting import Drafter, names_taken
from iac_core.listing.model import Found, ListResult, Queried
from iac_core.listing.query import Query
from iac_core.operations.configuration import providers_needed
from iac_core.operations.context import OperationContext
from iac_core.operations.generated_file import refuse_existing
from iac_core.operations.listing import (
    load_for_listing,
    planner_for,
    ready_to_list,
    refuse_if_stopped,
)
from iac_core.plans.model import PlanMode


async def run_query(context: OperationContext, generate_config_out: str) -> Queried:
    folder, diagnostics = context.settings.folder, Diagnostics()
    files = read_query_files(folder, diagnostics)
    diagnostics.raise_errors()
    if not files.lists:
        detail = "Write a list block in a .tfquery.hcl file, or use `iac-tui discover`."
        raise error("No resources to query", detail)
    if generate_config_out:
        refuse_existing(folder, generate_config_out)
    context = replace(context, sources=replace(context.sources, additions=files.additions))
    loaded = await load_for_listing(context)
    root, providers = loaded.configuration.root, []
    for block in files.lists.values():
        with collecting(diagnostics):
            providers.append(root.binding(block.provider).address)
    diagnostics.raise_errors()
    context.run.report(diagnostics)
    needed = providers_needed(loaded.configuration, loaded.state)
    if unnamed := {each.source: None for each in providers if each.source not in needed}:
        await context.providers.load({**needed, **unnamed})
    planner = planner_for(context, loaded, providers, PlanMode.NORMAL)
    query, draft = Query(files, planner.graph, context.providers.schemas), None
    async with (
        ready_to_list(context, planner, query.needs, patience=None) as ready,
        aclosing(Drafter(ready.caller, root, loaded.state)) as drafter,
    ):
        generate = drafter.read_ahead if generate_config_out else None
        lists = await query.run(ready.caller, ready.scope, generate)
        if generate_config_out and not context.run.failed:
            names = _names(lists, names_taken(root, loaded.state))
            draft = await drafter.draft(list(names), names)
    refuse_if_stopped(context)
    return Queried(tuple(lists), draft, context.run.diagnostics)


def _names(lists: Sequence[ListResult], existing: Iterable[ResourceName]) -> dict[Found, str]:
    """Names each object once, however many lists found it, and never as an existing resource."""
    taken = {(each.type, each.name) for each in existing if each.mode is Mode.MANAGED}
    names: dict[tuple[str, str], tuple[Found, str]] = {}
    for result in lists:
        for found, name in zip(result.objects, result.names, strict=True):
            if found.key not in names:
                free = name
                while (found.type, free) in taken:
                    free += "_new"
                taken.add((found.type, free))
                names[found.key] = found, free
    return dict(names.values())
