"""Imports listed objects, and writes one draft of `import` and `resource` blocks for them."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ROOT, InstanceAddress, Mode, ObjectAddress, ResourceName
from iac_core.config.tree import ModuleNode
from iac_core.genconfig.import_blocks import as_answers, identity_import_text
from iac_core.genconfig.import_probe import ImportRejected, adopt, raise_errors, shape
from iac_core.genconfig.names import Namespace, SecretVariables
from iac_core.genconfig.references import References
from iac_core.genconfig.resource_text import Adopted, Composer
from iac_core.hcl.write.blocks import Expr
from iac_core.lifecycle.objects import import_object, with_marks
from iac_core.listing.calls import Caller, GaveUp, one_line
from iac_core.listing.inline import INSTANCE, VOLUME, inline_arguments, root_volumes
from iac_core.listing.model import Drafted, Found, ImportDraft
from iac_core.listing.naming import readable_names
from iac_core.plans.model import Action, Change
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import RemoteObject
from iac_core.state.model import State
from iac_core.state.objects import peek
from iac_core.values.json_codec import to_plain
from iac_core.values.model import Null
from iac_core.values.quoting import quote
from iac_core.values.rebuild import without_marks

_T = TypeVar("_T")


class Drafter:
    """Writes one draft. An object that cannot be adopted is left out, and the rest go on."""

    def __init__(self, caller: Caller, root: ModuleNode, state: State) -> None:
        self._caller = caller
        self._root = root
        self._state = state
        self._secrets = caller.run.secrets
        self._reads: dict[Hashable, asyncio.Task[RemoteObject | str]] = {}

    def read_ahead(self, found: Found) -> asyncio.Task[RemoteObject | str]:
        """Starts to import an object, which need not wait for the others to be listed."""
        if (key := (found.provider, found.key)) not in self._reads:
            # Imports mostly wait for the service, so lists and plans go on between them.
            read = self._attempt(found, self._import, can_wait=True)
            self._reads[key] = asyncio.create_task(read)
        return self._reads[key]

    async def aclose(self) -> None:
        """Ends the imports that were started for nothing."""
        for read in self._reads.values():
            read.cancel()
        await asyncio.gather(*self._reads.values(), return_exceptions=True)

    async def draft(
        self, objects: Sequence[Found], names: Mapping[Found, str] | None = None
    ) -> ImportDraft:
        """A query gives `names`. Otherwise each resource is named after its object, and a volume
        is left to the instance that boots from it.
        """
        children: dict[tuple[str, str], set[str]] = defaultdict(set)
        for found in objects:
            if found.parent:
                children[found.parent.key].add(found.type)

        kinds: dict[Hashable, list[Found]] = defaultdict(list)
        for found in objects:
            self.read_ahead(found)
            kinds[found.provider, found.type].append(found)
        outcomes: dict[Found, Adopted | str] = {}
        for some in await asyncio.gather(*(self._adopt(k, children) for k in kinds.values())):
            outcomes |= some
        adopted, left_out = {}, {}
        for found in objects:
            if isinstance(each := outcomes[found], str):
                left_out[found] = each
            elif self._secrets.holds(found.identity_text):
                left_out[found] = "Its identity holds a secret."
            else:
                adopted[found] = each
        if names is None:
            left_out |= _root_volumes(adopted)
            adopted = {found: each for found, each in adopted.items() if found not in left_out}
        values = {found: each.change.before for found, each in adopted.items()}
        names = names or readable_names(values, names_taken(self._root, self._state), self._secrets)
        for found, each in adopted.items():
            change = replace(each.change, address=_address(found, names[found]))
            adopted[found] = replace(each, change=change)
        return self._written(adopted, left_out)

    async def _adopt(
        self, objects: Sequence[Found], children: Mapping[tuple[str, str], set[str]]
    ) -> dict[Found, Adopted | str]:
        """Configures objects of one type. Each follows the first of its shape.

        The first is the first in `objects`, so the order of the answers changes nothing.
        """
        firsts: dict[Hashable, Awaitable[Adopted | str]] = {}
        work: dict[Found, Awaitable[Adopted | str]] = {}
        unread: dict[Found, Adopted | str] = {}

        async def configure(
            found: Found, remote: RemoteObject, first: Awaitable[Adopted | str] | None
        ) -> Adopted | str:
            earlier = await first if first else None
            like = earlier if isinstance(earlier, Adopted) else None
            return await self._attempt(
                found, partial(_configure, remote, children[found.key], like)
            )

        for found in objects:
            if isinstance(remote := await self.read_ahead(found), str):
                unread[found] = remote
                continue
            block = self._caller.schemas[found.provider.source].resources[found.type].block
            kind = shape(block, remote.value), frozenset(children[found.key])
            work[found] = asyncio.create_task(configure(found, remote, firsts.get(kind)))
            firsts.setdefault(kind, work[found])
        return unread | dict(zip(work, await asyncio.gather(*work.values()), strict=True))

    async def _attempt(
        self,
        found: Found,
        work: Callable[[Connection, Found], Awaitable[_T]],
        *,
        can_wait: bool = False,
    ) -> _T | str:
        """Returns the work's result, or else the reason to leave the object out."""
        try:
            async with self._caller.turn(can_wait=can_wait):
                return await work(self._connect(found), found)
        except ImportRejected as rejected:
            return one_line(rejected.errors[0])
        except GaveUp as reason:
            return str(reason)

    def _connect(self, found: Found) -> Connection:
        if found.provider not in self._caller.providers:
            raise GaveUp(f"The configuration no longer has {found.provider}.")
        schemas = self._caller.schemas[found.provider.source]
        return Connection(
            _address(found, "this"),
            found.type,
            self._caller.providers[found.provider],
            found.provider,
            schemas.resources[found.type],
            schemas.identities[found.type],
            schemas.plans_destroy,
            None,
            raise_errors,
        )

    async def _import(self, connection: Connection, found: Found) -> RemoteObject:
        remote = await import_object(connection, "", found.identity)
        value = with_marks(connection.schema.block, remote.value, ())
        self._secrets.collect(value)
        return replace(remote, value=value)

    def _written(
        self, adopted: Mapping[Found, Adopted], reasons: Mapping[Found, str]
    ) -> ImportDraft:
        module = self._root.module
        changes = [*self._managed(), *(each.change for each in adopted.values())]
        variables = SecretVariables(module.variables)
        composer = Composer(
            References(changes, {}, self._caller.schemas),
            variables,
            Namespace(module.locals),
            self._secrets,
        )
        drafted = []
        for found, each in adopted.items():
            name, provider = each.change.address.instance.resource, self._provider_argument(found)
            given = {k: v for k, v in found.identity.items.items() if not isinstance(v, Null)}
            drafted.append(
                Drafted(
                    found,
                    name,
                    composer.text(name, provider, [each]),
                    identity_import_text(name, provider, given),
                    each.change.before,
                    each.change.action is not Action.NO_OP,
                )
            )
        left_out = [(found, self._secrets.mask(why)) for found, why in reasons.items()]
        left_out.sort(key=lambda entry: entry[0].key)
        return ImportDraft(
            tuple(drafted), tuple(left_out), tuple(variables.declared), as_answers(variables.values)
        )

    def _managed(self) -> Iterator[Change]:
        """Yields the root module's own objects, for the draft to refer to."""
        for address, stored in self._state.objects.items():
            name = address.instance.resource
            is_kept = name in self._root.module.resources and not stored.tainted
            if is_kept and name.mode is Mode.MANAGED and not address.instance.module.steps:
                value = peek(stored)
                yield Change(address, stored.provider, Action.NO_OP, value, value)

    def _provider_argument(self, found: Found) -> dict[str, Expr]:
        reference = _reference(self._root, found.provider)
        return {} if reference == found.type.partition("_")[0] else {"provider": reference}


def names_taken(root: ModuleNode, state: State) -> set[ResourceName]:
    """Returns the root module's names that a block, an import or a stored object has."""
    stored = (at.instance.resource for at in state.objects if not at.instance.module.steps)
    imported = (block.resource for block in root.module.imports if not block.modules)
    return {*root.module.resources, *imported, *stored}


def _address(found: Found, name: str) -> ObjectAddress:
    return ObjectAddress(InstanceAddress(ROOT, ResourceName(Mode.MANAGED, found.type, name), None))


async def _configure(
    remote: RemoteObject,
    child_types: set[str],
    like: Adopted | None,
    connection: Connection,
    found: Found,
) -> Adopted:
    change = Change(connection.subject, found.provider, Action.NO_OP, remote.value, remote.value)
    change = replace(change, private=remote.private, identity=remote.identity)
    block = connection.schema.block
    omitted = {name for type in child_types for name in inline_arguments(found.type, block, type)}
    adopted = await adopt(connection, change, omitted, like)
    raise_errors(adopted.errors)
    if adopted.change.action.replaces:
        raise GaveUp("The provider would replace it, whatever its arguments.")
    return adopted


def _reference(root: ModuleNode, provider: ProviderAddress) -> str:
    names = [*(name for name, _ in root.module.providers), *root.module.required_providers]
    name = next((n for n in names if root.provider_source(n) == provider.source), None)
    key = "" if provider.key is None else f"[{quote(str(provider.key))}]"
    return ".".join(filter(None, (name or provider.source.type, provider.alias))) + key


def _root_volumes(adopted: Mapping[Found, Adopted]) -> dict[Found, str]:
    """Returns the volumes that an instance among the objects manages already."""
    instances: dict[str, str] = {}
    for found, each in adopted.items():
        if found.type == INSTANCE:
            fields = to_plain(without_marks(each.change.before))
            assert isinstance(fields, dict)
            instances |= dict.fromkeys(root_volumes(fields), found.attribute("id"))
    return {
        found: f"It is the root volume of {instances[id]}, which manages it."
        for found in adopted
        if found.type == VOLUME and (id := found.attribute("id")) in instances
    }
