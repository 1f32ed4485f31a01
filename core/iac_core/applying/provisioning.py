"""Runs an object's provisioners."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from iac_core.addresses.resources import Key, ObjectAddress
from iac_core.applying.steps import Step
from iac_core.config.blocks import Provisioner
from iac_core.diagnostics import DiagnosticError, Severity, error, pointing_at
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.graph import OrphanNode, ResourceNode
from iac_core.evaluation.provisioners import evaluate_provisioner
from iac_core.evaluation.scope import InstanceScope, instance_scope
from iac_core.events import Logged, Operation, Status
from iac_core.plans.model import Change
from iac_core.provisioners.protocol import ProvisionerType
from iac_core.provisioners.runner import ProvisionerRunner
from iac_core.provisioners.table import provisioner_for
from iac_core.refactoring.removed_blocks import destroy_provisioners
from iac_core.values.model import UNKNOWN, Value, is_wholly_known
from iac_core.values.parts import leaves

_WITHHELD = "(output withheld, since the provisioner's configuration holds a secret)"
_HOW_TO_READ = (
    "The command's output is withheld, since the provisioner's configuration holds a secret. "
    "To read it, apply with -show-sensitive, or press v in the app."
)


def creation_provisioners(node: ResourceNode) -> list[Provisioner]:
    return [provisioner for provisioner in node.block.provisioners if not provisioner.on_destroy]


def check_provisioners(steps: Iterable[Step]) -> None:
    """Refuses a provisioner that could only fail, before its object is created and left tainted."""
    blocks: dict[Provisioner, None] = {}
    for step in steps:
        if step.operation is Operation.CREATE and isinstance(step.node, ResourceNode):
            blocks |= dict.fromkeys(creation_provisioners(step.node))
    for block in blocks:
        if not block.continues:
            _runnable(block)


def _runnable(block: Provisioner) -> ProvisionerType:
    provisioner = provisioner_for(block)
    with pointing_at(block.range):
        provisioner.check_installed()
        if provisioner.USES_CONNECTION and not block.connection:
            raise error(
                "Missing connection", f"The {block.type} provisioner needs a connection block."
            )
    return provisioner


def _visible_key(node: ResourceNode | OrphanNode, key: Key) -> Key:
    """Drops a key of the wrong kind: one from `for_each` is no `count.index`, and vice versa."""
    repetition = node.block.repetition if isinstance(node, ResourceNode) else None
    return None if repetition and (repetition.kind == "count") != isinstance(key, int) else key


class Provisioning:
    def __init__(self, evaluator: Evaluator, runner: ProvisionerRunner) -> None:
        self._evaluator = evaluator
        self._run = evaluator.run
        self._runner = runner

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
            announce = partial(
                self._run.announce, node, address, Operation.PROVISION, provisioner=provisioner.type
            )
            announce(Status.RUNNING)
            try:
                await self._one(node, address, provisioner, block_scope)
            except DiagnosticError:
                announce(Status.FAILED)
                raise
            announce(Status.DONE)

    async def _one(
        self,
        node: int,
        address: ObjectAddress,
        provisioner: Provisioner,
        block_scope: InstanceScope,
    ) -> None:
        run = self._run
        values = evaluate_provisioner(provisioner, block_scope, run)
        config, connection = values.config, values.connection
        if not is_wholly_known(config) or (
            connection is not None and not is_wholly_known(connection)
        ):
            detail = "Its configuration is still not known, so it cannot be run."
            raise error("Invalid provisioner", detail, provisioner.range)
        # A secret may arrive unmarked, and what a shell makes of it can no longer be masked.
        texts = (leaf for leaf in leaves(config) if isinstance(leaf, str))
        secret = values.is_sensitive or any(map(run.secrets.holds, texts))

        def log(line: str) -> None:
            run.sink(Logged(node, address, provisioner.type, run.secrets.mask(line)))

        if secret:
            log(_WITHHELD)
        try:
            await self._runner.run(
                _runnable(provisioner),
                config,
                connection,
                (lambda line: None) if secret else log,
                f"The provisioner of {address}",
            )
        except DiagnosticError as problem:
            severity = Severity.WARNING if provisioner.continues else Severity.ERROR
            failures = [
                replace(d, severity=severity, range=provisioner.range) for d in problem.diagnostics
            ]
            if secret:
                failures = [
                    replace(f, detail=_HOW_TO_READ, sensitive_detail=f.detail) for f in failures
                ]
            run.settle(failures, address)
