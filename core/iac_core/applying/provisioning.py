"""Runs an object's provisioners."""

from collections.abc import Iterable

from msgspec.structs import replace

from iac_core.addresses.resources import Key, ObjectAddress
from iac_core.config.blocks import Provisioner
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.graph import OrphanNode, ResourceNode
from iac_core.evaluation.providers import decoded
from iac_core.evaluation.scope import InstanceScope, instance_scope
from iac_core.events import Logged, Operation, Status
from iac_core.plans.model import Change
from iac_core.provisioners.local_exec import SCHEMA, LocalExec
from iac_core.refactoring.removed_blocks import destroy_provisioners
from iac_core.values.marks import unmark_deep
from iac_core.values.model import UNKNOWN, Value, is_wholly_known
from iac_core.values.parts import leaves

_WITHHELD = "(output withheld, since the provisioner's configuration holds a secret)"
_HOW_TO_READ = (
    "The command's output is withheld, since the provisioner's configuration holds a secret. "
    "To read it, apply with -show-sensitive, or press v in the app."
)


def creation_provisioners(node: ResourceNode) -> list[Provisioner]:
    return [provisioner for provisioner in node.block.provisioners if not provisioner.on_destroy]


def _visible_key(node: ResourceNode | OrphanNode, key: Key) -> Key:
    """Drops a key of the wrong kind: one from `for_each` is no `count.index`, and vice versa."""
    repetition = node.block.repetition if isinstance(node, ResourceNode) else None
    return None if repetition and (repetition.kind == "count") != isinstance(key, int) else key


class Provisioning:
    def __init__(self, evaluator: Evaluator, local_exec: LocalExec) -> None:
        self._evaluator = evaluator
        self._run = evaluator.run
        self._local_exec = local_exec

    async def after_create(self, position: int, desired: DesiredInstance, value: Value) -> None:
        provisioners = creation_provisioners(desired.node)
        address = ObjectAddress(desired.address)
        await self._each(position, address, provisioners, desired.block_scope.with_object(value))

    async def before_delete(
        self, position: int, node: ResourceNode | OrphanNode, change: Change
    ) -> None:
        """Runs destroy provisioners. They see only their object, so its module need not exist."""
        configuration, instance = self._evaluator.graph.configuration, change.address.instance
        provisioners, path = destroy_provisioners(configuration, instance)
        if provisioners:
            scope = self._evaluator.new_scope(configuration.modules[path], instance.module)
            block_scope = instance_scope(scope, _visible_key(node, instance.key), UNKNOWN)
            await self._each(
                position, change.address, provisioners, block_scope.with_object(change.before)
            )

    async def _each(
        self,
        node: int,
        address: ObjectAddress,
        provisioners: Iterable[Provisioner],
        block_scope: InstanceScope,
    ) -> None:
        for provisioner in provisioners:
            self._run.announce(node, address, Operation.PROVISION, Status.RUNNING)
            try:
                await self._one(node, address, provisioner, block_scope)
            except DiagnosticError:
                self._run.announce(node, address, Operation.PROVISION, Status.FAILED)
                raise
            self._run.announce(node, address, Operation.PROVISION, Status.DONE)

    async def _one(
        self,
        node: int,
        address: ObjectAddress,
        provisioner: Provisioner,
        block_scope: InstanceScope,
    ) -> None:
        run = self._run
        config, marks = unmark_deep(decoded(provisioner.body, SCHEMA, block_scope, run))
        if not is_wholly_known(config):
            detail = "Its configuration is still not known, so it cannot be run."
            raise error("Invalid provisioner", detail, provisioner.range)
        # A secret may arrive unmarked, and what a shell makes of it can no longer be masked.
        texts = (leaf for leaf in leaves(config) if isinstance(leaf, str))
        secret = bool(marks) or any(map(run.secrets.holds, texts))

        def log(line: str) -> None:
            run.sink(Logged(node, address, provisioner.type, run.secrets.mask(line)))

        if secret:
            log(_WITHHELD)
        diagnostics = await self._local_exec.run(
            config, (lambda line: None) if secret else log, f"The provisioner of {address}"
        )
        severity = Severity.WARNING if provisioner.continues else Severity.ERROR
        failures = [
            Diagnostic(severity, c.summary, c.detail, provisioner.range) for c in diagnostics
        ]
        if secret:
            failures = [
                replace(f, detail=_HOW_TO_READ, sensitive_detail=f.detail) for f in failures
            ]
        run.settle(failures, address)
