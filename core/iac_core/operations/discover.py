"""`discover`: lists what the providers can see and no root manages, and drafts its import."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.diagnostics import DiagnosticError, did_you_mean, error
from iac_core.evaluation.graph import LocalNode, Node, VariableNode
from iac_core.evaluation.imports import requests
from iac_core.listing.calls import Caller
from iac_core.listing.drafting import Drafter
from iac_core.listing.explorer import Explorer, can_be_discovered, listable_types
from iac_core.listing.managed import Managed, Modules
from iac_core.listing.model import (
    PATIENCE,
    Discovered,
    DiscoverRequest,
    Found,
    IdentityPart,
    ImportDraft,
    ListingNews,
    TypeGuide,
    TypeListed,
    TypesChosen,
)
from iac_core.listing.not_for_adoption import CONTENTS
from iac_core.operations.context import OperationContext
from iac_core.operations.generated_file import refuse_existing
from iac_core.operations.listing import (
    Ready,
    listing_providers,
    load_for_listing,
    planner_for,
    ready_to_list,
    refuse_if_stopped,
)
from iac_core.operations.other_roots import add_other_roots
from iac_core.operations.related import warn_of_related
from iac_core.plans.model import PlanMode


async def discover(context: OperationContext, request: DiscoverRequest) -> Discovered:
    if request.generate_config_out:
        refuse_existing(context.settings.folder, request.generate_config_out)
    loaded = await load_for_listing(context)
    wanted = _wanted(context, listing_providers(context, loaded.configuration), request.types)
    planner = planner_for(context, loaded, wanted, PlanMode.REFRESH_ONLY)
    graph = planner.graph
    needs: list[Node] = [graph.providers[address] for address in wanted]
    if graph.configuration.root.module.imports:
        values = (n for n in graph.nodes if isinstance(n, VariableNode | LocalNode))
        needs += [node for node in values if not node.module.path and not graph.upstream[node]]
    managed, draft = Managed(), None
    modules = {path: node.module for path, node in loaded.configuration.modules.items()}
    managed.add_state(loaded.state, modules)
    others = asyncio.create_task(add_other_roots(context, managed))
    try:
        async with ready_to_list(context, planner, needs, request.patience) as ready:
            await others
            _add_imports(managed, modules, ready)
            drafter = Drafter(ready.caller, loaded.configuration.root, loaded.state)

            def tell(news: ListingNews) -> None:
                request.on_progress(news)
                if request.generate_config_out and isinstance(news, Found) and not news.managed_by:
                    drafter.read_ahead(news)

            found, types = await _explore(ready.caller, wanted, managed, tell)
            objects = sorted((each for each in found if not each.managed_by), key=_order)
            if request.generate_config_out:
                draft = await drafter.draft(objects)
                if request.types:
                    taken = [replace(each.found, value=each.value) for each in draft.adopted]
                    await warn_of_related(ready.caller, taken, managed, skipped=request.types)
    finally:
        others.cancel()
    refuse_if_stopped(context)
    count = len(found) - len(objects)
    return Discovered(tuple(objects), count, types, draft, context.run.diagnostics)


async def draft_imports(context: OperationContext, objects: Sequence[Found]) -> ImportDraft:
    """Writes the code for objects that an earlier `discover` found."""
    loaded = await load_for_listing(context)
    used = {replace(each.provider, key=None) for each in objects}
    providers = [each for each in listing_providers(context, loaded.configuration) if each in used]
    planner = planner_for(context, loaded, providers, PlanMode.REFRESH_ONLY)
    needs = [planner.graph.providers[address] for address in providers]
    async with ready_to_list(context, planner, needs, PATIENCE) as ready:
        drafter = Drafter(ready.caller, loaded.configuration.root, loaded.state)
        draft = await drafter.draft(sorted(objects, key=_order))
    refuse_if_stopped(context)
    return draft


async def type_guide(context: OperationContext, type: str) -> TypeGuide | None:
    """Returns None for a type that none of the root's providers has."""
    await load_for_listing(context)
    schema = next((s for s in context.providers.schemas.values() if type in s.resources), None)
    if schema is None:
        return None
    identity = schema.identities[type].block.attributes if type in schema.identities else {}
    parts = [IdentityPart(name, a.required, a.description) for name, a in identity.items()]
    arguments = schema.resources[type].block.attributes
    return TypeGuide(
        can_be_discovered(schema, type),
        tuple(sorted(parts, key=lambda part: (not part.required, part.name))),
        tuple(sorted(name for name, attribute in arguments.items() if attribute.required)),
    )


def _order(found: Found) -> tuple[tuple[str, str, str], ...]:
    """Puts each object right after its parent."""
    own = found.type, found.display_name, found.identity_text
    return (*_order(found.parent), own) if found.parent else (own,)


def _wanted(
    context: OperationContext, providers: Sequence[ProviderAddress], named: Sequence[str]
) -> dict[ProviderAddress, list[str]]:
    schemas = context.providers.schemas
    able = {address: listable_types(schemas[address.source]) for address in providers}
    known = {type for types in able.values() for type in types}
    for type in named:
        if type in known:
            continue
        for schema in schemas.values():
            if type in schema.resources:
                parts = (
                    schema.identities[type].block.attributes if type in schema.identities else {}
                )
                fields = " and ".join(sorted(name for name, a in parts.items() if a.required))
                how = f"id, or its identity: {fields}" if fields else "id"
                detail = f"Its provider cannot list {type}. Write an import block with its {how}."
                raise error("Type cannot be listed", detail)
        detail = f'No provider of this configuration has "{type}".{did_you_mean(type, known)}'
        raise error("Unknown resource type", detail)
    if not known:
        detail = "No provider of this configuration can list objects. Import each by its id."
        raise error("Nothing can be listed", detail)
    chosen = set(named) or known - CONTENTS
    wanted = {address: [t for t in types if t in chosen] for address, types in able.items()}
    return {address: types for address, types in wanted.items() if types}


def _add_imports(managed: Managed, modules: Modules, ready: Ready) -> None:
    """An object that an `import` block names is about to be managed."""
    schemas = ready.caller.schemas.values()
    for block in modules[()].imports:
        type = block.resource.type
        identity = next((s.identities[type] for s in schemas if type in s.identities), None)
        # The next plan reports an import that is wrong, or not known yet.
        with suppress(DiagnosticError):
            for request in requests([block], ready.scope, identity).values():
                managed.add_import(request, modules)


async def _explore(
    caller: Caller,
    wanted: Mapping[ProviderAddress, Sequence[str]],
    managed: Managed,
    tell: Callable[[ListingNews], None],
) -> tuple[list[Found], tuple[TypeListed, ...]]:
    seen: dict[tuple[str, str], Found] = {}

    def take(found: Found) -> Found:
        # Each region's provider lists the objects that belong to no region.
        if found.key not in seen:
            owner = managed.owner(found, caller.schemas[found.provider.source])
            seen[found.key] = replace(found, managed_by=owner)
            tell(seen[found.key])
        return seen[found.key]

    explorers: dict[str, list[Explorer]] = {}
    for address in caller.providers:
        if types := wanted.get(replace(address, key=None)):
            explorer = Explorer(caller, address, types, take)
            for type in types:
                explorers.setdefault(type, []).append(explorer)

    async def finish(type: str) -> TypeListed:
        await asyncio.gather(*(each.objects(type) for each in explorers[type]))
        problem = next((e.problems[type] for e in explorers[type] if type in e.problems), "")
        was_tried = any(type not in each.untried for each in explorers[type])
        listed = TypeListed(type, caller.run.secrets.mask(problem), was_tried)
        tell(listed)
        return listed

    tell(TypesChosen(tuple(sorted(explorers))))
    types_listed = await asyncio.gather(*map(finish, sorted(explorers)))
    return list(seen.values()), tuple(types_listed)
