"""Says, after an import, which related objects exist and were not taken."""

import asyncio
from collections.abc import Container, Iterable, Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_core.config.module import Module
from iac_core.diagnostics import Code
from iac_core.listing.calls import Caller
from iac_core.listing.explorer import can_be_discovered
from iac_core.listing.managed import Managed
from iac_core.listing.model import Found
from iac_core.listing.related import related_objects
from iac_core.operations.context import OperationContext
from iac_core.operations.other_roots import add_other_roots
from iac_core.state.model import State
from iac_core.state.objects import peek
from iac_core.stopping import Stop
from iac_core.values.model import ObjectValue

_SECONDS = 5.0
"""The search is a courtesy, so it holds an import up for no longer than this."""
_MOST_SHOWN = 20


async def note_related(
    context: OperationContext, imported: Iterable[ObjectAddress], state: State, root: Module
) -> None:
    """Warns of unmanaged objects that belong to the imported ones, which `state` holds."""
    pool, run = context.providers, context.run
    providers = pool.configured_instances()
    parents = [
        Found(at.instance.resource.type, stored.provider, ObjectValue({}), str(at), peek(stored))
        for at in imported
        if (stored := state.objects.get(at)) and stored.provider in providers
    ]
    if not parents or run.stopping:
        return
    caller = Caller(run, pool.schemas, providers, _SECONDS)
    with context.stop.on(Stop.GRACEFUL, caller.give_up):
        found, failed = await _search(caller, parents, ())
    own = Managed()
    own.add_state(state, {(): root})
    if found := _unmanaged(caller, found, own):
        others = Managed()
        await add_other_roots(context, others)
        found = _unmanaged(caller, found, others)
    _warn(caller, found, failed)


async def warn_of_related(
    caller: Caller, parents: Sequence[Found], managed: Managed, skipped: Container[str]
) -> None:
    found, failed = await _search(caller, parents, skipped)
    _warn(caller, _unmanaged(caller, found, managed), failed)


async def _search(
    caller: Caller, parents: Sequence[Found], skipped: Container[str]
) -> tuple[list[Found], list[str]]:
    deadline = asyncio.get_running_loop().call_later(_SECONDS, caller.give_up)
    try:
        return await related_objects(caller, parents, skipped)
    finally:
        deadline.cancel()


def _unmanaged(caller: Caller, found: Sequence[Found], managed: Managed) -> list[Found]:
    return [each for each in found if not managed.owner(each, caller.schemas[each.provider.source])]


def _warn(caller: Caller, found: Sequence[Found], failed: Sequence[str]) -> None:
    """A type that could not be listed is worth a word only beside something that was found."""
    if not found:
        return
    lines = [
        f"  {each.type} {each.display_name or each.identity_text}, of {each.parent.display_name}"
        for each in found[:_MOST_SHOWN]
        if each.parent
    ]
    if len(found) > _MOST_SHOWN:
        lines.append(f"  and {len(found) - _MOST_SHOWN} more")
    schemas = {each.type: caller.schemas[each.provider.source] for each in found}
    if easy := [type for type, schema in schemas.items() if can_be_discovered(schema, type)]:
        command = f"iac-tui discover -generate-config-out=FILE {' '.join(easy)}"
        lines.append(f"To adopt them, run: {command}")
    if others := [type for type in schemas if type not in easy]:
        lines.append(f"To adopt {', '.join(others)}, write a query file or import blocks.")
    if failed:
        lines.append(f"There may be more: {', '.join(failed)} could not be listed.")
    detail = "\n".join(["These belong to what is imported, and no root manages them:", *lines])
    caller.run.warn("Related objects were not imported", detail, code=Code.RELATED_OBJECTS)
