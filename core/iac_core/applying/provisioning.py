"""Runs an object's provisioners."""

from collections.abc import Iterable

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.config.blocks import Provisioner
from iac_core.diagnostics import Severity, error
from iac_core.evaluation.providers import decoded
from iac_core.evaluation.run import Run
from iac_core.evaluation.scope import Frame
from iac_core.events import Logged, Operation, Status
from iac_core.providers.local_exec import SCHEMA, LocalExec
from iac_core.values.marks import unmark_deep
from iac_core.values.model import is_wholly_known

_WITHHELD = "(output withheld, since the provisioner's configuration holds a secret)"


class Provisioning:
    def __init__(self, run: Run, local_exec: LocalExec) -> None:
        self._run = run
        self._local_exec = local_exec

    async def run(
        self, node: int, address: ObjectAddress, provisioners: Iterable[Provisioner], frame: Frame
    ) -> None:
        for provisioner in provisioners:
            self._run.announce(node, address, Operation.PROVISION, Status.RUNNING)
            await self._one(node, address, provisioner, frame)
            self._run.announce(node, address, Operation.PROVISION, Status.DONE)

    async def _one(
        self, node: int, address: ObjectAddress, provisioner: Provisioner, frame: Frame
    ) -> None:
        run = self._run
        config, secret = unmark_deep(decoded(provisioner.body, SCHEMA, frame, run))
        if not is_wholly_known(config):
            detail = "Its configuration is still not known, so it cannot be run."
            raise error("Invalid provisioner", detail, provisioner.range)

        def log(line: str) -> None:
            run.sink(Logged(node, address, provisioner.type, run.secrets.mask(line)))

        if secret:
            log(_WITHHELD)
        complaints = await self._local_exec.run(config, (lambda line: None) if secret else log)
        if secret:
            complaints = [replace(complaint, detail=_WITHHELD) for complaint in complaints]
        if provisioner.continues:
            complaints = [replace(complaint, severity=Severity.WARNING) for complaint in complaints]
        run.heed(address, lambda path: provisioner.range, complaints)
