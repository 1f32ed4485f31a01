"""Puts trial configurations for an imported object to its provider."""

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Severity
from iac_core.generation.repairing import Verdict
from iac_core.lifecycle.deciding import decide
from iac_core.lifecycle.objects import plain
from iac_core.plans.model import Action
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import Complaints, RemoteObject
from iac_core.values.model import Value


class _Rejected(Exception):
    def __init__(self, errors: Complaints) -> None:
        self.errors = errors


def _heed(complaints: Complaints) -> None:
    if errors := [each for each in complaints if each.severity is Severity.ERROR]:
        raise _Rejected(errors)


class ProviderJudge(Struct, frozen=True):
    """Nothing that the provider says here reaches the user."""

    connection: Connection
    found: RemoteObject

    async def keeping(self, config: Value) -> Verdict:
        return await self._verdict(self.found, config)

    async def creating(self, config: Value) -> Verdict:
        return await self._verdict(None, config)

    async def _verdict(self, prior: RemoteObject | None, config: Value) -> Verdict:
        try:
            decision = await decide(replace(self.connection, heed=_heed), prior, config, ())
        except _Rejected as rejected:
            return Verdict(rejected.errors)
        changes = decision.action is not Action.NO_OP and not decision.marks_only
        return Verdict((), plain(decision.planned.value), changes, decision.action.replaces)
