"""What a plan holds."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum

from msgspec import Struct

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import InstanceAddress, ModuleAddress, ObjectAddress, Target
from iac_core.config.snapshot import Snapshot
from iac_core.diagnostics import Diagnostic, Range
from iac_core.plans.destination import Destination
from iac_core.plans.policy import PolicyVerdict
from iac_core.state.model import CheckResult, State
from iac_core.values.model import Value
from iac_core.values.paths import Path


class PlanMode(Enum):
    NORMAL = "normal"
    DESTROY = "destroy"
    REFRESH_ONLY = "refresh-only"


class Action(Enum):
    NO_OP = "no-op"
    CREATE = "create"
    READ = "read"
    UPDATE = "update"
    DELETE_THEN_CREATE = "delete-then-create"
    CREATE_THEN_DELETE = "create-then-delete"
    DELETE = "delete"
    FORGET = "forget"
    INVOKE = "invoke"
    """Only `Plan.invocations` have this."""
    FORGET_THEN_CREATE = "forget-then-create"

    @property
    def replaces(self) -> bool:
        return self in (
            Action.DELETE_THEN_CREATE,
            Action.CREATE_THEN_DELETE,
            Action.FORGET_THEN_CREATE,
        )

    @property
    def destroys(self) -> bool:
        return self in (Action.DELETE, Action.DELETE_THEN_CREATE, Action.CREATE_THEN_DELETE)

    @property
    def forgets(self) -> bool:
        return self in (Action.FORGET, Action.FORGET_THEN_CREATE)


class Reason(Enum):
    """The values are those of `action_reason` in a plan's JSON."""

    NONE = ""
    TAINTED = "replace_because_tainted"
    REQUESTED = "replace_by_request"
    TRIGGERED = "replace_by_triggers"
    CANNOT_UPDATE = "replace_because_cannot_update"
    NO_RESOURCE = "delete_because_no_resource_config"
    WRONG_REPETITION = "delete_because_wrong_repetition"
    COUNT_INDEX = "delete_because_count_index"
    EACH_KEY = "delete_because_each_key"
    DISABLED = "delete_because_enabled_false"
    NO_MODULE = "delete_because_no_module"
    NO_MOVE_TARGET = "delete_because_no_move_target"
    KEPT_BY_CONFIG = "forgot_because_lifecycle_destroy_in_config"
    KEPT_BY_STATE = "forgot_because_lifecycle_destroy_in_state"
    CONFIG_UNKNOWN = "read_because_config_unknown"
    DEPENDENCY_PENDING = "read_because_dependency_pending"
    IN_CHECK = "read_because_check_nested"


class Importing(Struct, frozen=True):
    id: str
    identity: Value | None = None


class Change(Struct, frozen=True):
    """What will happen to one object. `before` and `after` carry their sensitive marks."""

    address: ObjectAddress
    provider: ProviderAddress
    action: Action
    before: Value
    after: Value
    reason: Reason = Reason.NONE
    replace_paths: tuple[Path, ...] = ()
    moved_from: InstanceAddress | None = None
    importing: Importing | None = None
    generated: str = ""
    """The configuration generated for an import that had none."""
    marks_only: bool = False
    """An update of sensitivity alone, for which the provider is not called."""
    causes: tuple[InstanceAddress, ...] = ()
    """The changes that triggered this replacement, or that this read waits for."""
    was_protected: bool = False
    """It is destroyed, though it had `prevent_destroy` when it was last applied."""
    schema_version: int = 0
    private: bytes = b""
    identity: Value | None = None
    range: Range | None = None
    """Its block, if it still has one."""
    awaits_root: str = ""
    """The root whose apply this `terraform_remote_state` waits for.

    `after` then holds that root's planned outputs, as far as the reader uses them.
    """


class OutputChange(Struct, frozen=True):
    """A root output. The values have no marks."""

    name: str
    action: Action
    before: Value
    after: Value
    was_sensitive: bool = False
    sensitive: bool = False
    range: Range | None = None


class DeferralReason(Enum):
    """Why a block waits for a later round. The values are those of a plan's JSON, but the last."""

    UNKNOWN = "unknown"
    """The provider has asked for it, and has not said why."""
    INSTANCES_UNKNOWN = "instance_count_unknown"
    CONFIG_UNKNOWN = "resource_config_unknown"
    PROVIDER_UNKNOWN = "provider_config_unknown"
    ABSENT_PREREQUISITE = "absent_prereq"
    DEFERRED_PREREQUISITE = "deferred_prereq"
    STILL_IN_USE = "still_in_use"
    """It would destroy what a deferred object uses, or must follow such a destroy."""


class Deferred(Struct, frozen=True):
    """A block that waits for a later round. This plan neither changes nor destroys its objects."""

    address: str
    """The block's address, with no keys."""
    kind: str
    """`resource`, `action`, `module`, `provider`, `output` or `check`.

    It is `destroy` where only the destroys in `changes` wait, and the rest of the block goes ahead.
    """
    reason: DeferralReason
    origin: str
    """The address of the first deferred block on the way to this one, which may be its own."""
    argument: str = ""
    """The origin's argument that is unknown, such as `for_each`."""
    waits_for: tuple[str, ...] = ()
    """References to the values that the argument waits for."""
    range: Range | None = None
    changes: tuple[Change, ...] = ()
    """A preview, as far as it is known. An address may have `UNKNOWN_KEY` among its keys."""
    stored: int = 0
    """How many objects the state has for it, which a later round may change or destroy."""
    triggered: tuple[tuple[InstanceAddress, InstanceAddress], ...] = ()
    """Each of its instances that a change of this round is to replace, with that change."""


class PlanOptions(Struct, frozen=True):
    mode: PlanMode = PlanMode.NORMAL
    refresh: bool = True
    targets: tuple[Target, ...] = ()
    excludes: tuple[Target, ...] = ()
    replace: tuple[InstanceAddress, ...] = ()
    strict_moves: bool = False
    """Refuse, as OpenTofu does, to exclude both ends of a move. Otherwise that holds it back."""
    allow_deferral: bool = False
    """Leave a block for a later round, instead of failing, if an unknown value is in its way."""
    earlier_rounds: tuple[frozenset[str], ...] = ()
    """What each earlier round has deferred. `next_round` fills in this and `triggered`."""
    triggered: tuple[tuple[InstanceAddress, InstanceAddress], ...] = ()
    """The instances whose `replace_triggered_by` fired in an earlier round, each with the cause."""
    invoke: Target | None = None
    """The action to invoke, in a refresh-only plan of just what that action needs."""

    @property
    def round(self) -> int:
        return len(self.earlier_rounds) + 1


class Plan(Struct, frozen=True, eq=False):
    options: PlanOptions
    changes: tuple[Change, ...] = ()
    """In order of address, no-ops included. A data source that was read has no change."""
    drift: tuple[Change, ...] = ()
    """What the refresh found: updates and deletes, and no-ops for objects that only moved."""
    outputs: tuple[OutputChange, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    variables: Mapping[str, Value] = {}
    """Root variables as they were given, with marks, less the ephemeral ones."""
    prior_state: State | None = None
    """Moved, upgraded and refreshed, with imports and data sources. Apply starts from it.

    Its lineage and serial are those of the stored state. None in a plan that can only be read.
    """
    state_digest: str = ""
    """Of the stored state, so that any change to it makes the plan stale."""
    snapshot: Snapshot | None = None
    provider_versions: Mapping[str, str] = {}
    workspace: str = "default"
    backend: str = ""
    """Where the state is, as the store describes itself."""
    timestamp: str = ""
    refreshed_at: float = 0.0
    """When its oldest refresh was made, in seconds since the epoch."""
    reused_refresh: bool = False
    location_id: str = ""
    """The store's, if there was no state yet whose digest could tell it from another."""
    deferred: tuple[Deferred, ...] = ()
    """In order of address. If there are any, another round must follow this one."""
    generate_config_out: str = ""
    """The file that an apply writes the generated configuration to, if there is any."""
    remote_secrets: tuple[Value, ...] = ()
    """Other states' sensitive outputs, which have no mark and must be masked all the same."""
    remote_reads: tuple[InstanceAddress, ...] = ()
    """These `terraform_remote_state` instances were read, and `prior_state` has their results."""
    module_outputs: Mapping[tuple[ModuleAddress, str], Value] = {}
    """The apply keeps these outputs, which are known, and does not evaluate them again."""
    invocations: tuple[Change, ...] = ()
    """The actions to invoke, in each resource's order of triggers. `after` has the arguments."""
    destination: Destination | None = None
    """This is None in a plan that can only be read."""
    verdicts: tuple[PolicyVerdict, ...] = ()
    """There is one for each of the root's policies, unless the plan has failed."""

    @property
    def is_blocked(self) -> bool:
        """Whether a policy has failed, so that an apply would refuse the plan."""
        return any(verdict.blocks for verdict in self.verdicts)

    @property
    def errored(self) -> bool:
        return any(diagnostic.is_error for diagnostic in self.diagnostics)

    @property
    def deferred_destroys(self) -> set[ObjectAddress]:
        """The objects that stay for now, though the rest of their blocks is applied."""
        return {c.address for each in self.deferred if each.kind == "destroy" for c in each.changes}

    @property
    def altered_outputs(self) -> list[OutputChange]:
        """The stored outputs that the plan changes or removes, on which readers may rely."""
        return [each for each in self.outputs if each.action in (Action.UPDATE, Action.DELETE)]

    @property
    def reported_drift(self) -> Sequence[Change]:
        """For programs, as OpenTofu has it: a mere move is drift only in a refresh-only plan."""
        if self.options.mode is PlanMode.REFRESH_ONLY:
            return self.drift
        if self.options.mode is PlanMode.DESTROY and self.options.refresh:
            return ()
        return [change for change in self.drift if change.action is not Action.NO_OP]

    @property
    def work(self) -> tuple[Change, ...]:
        """The changes, and then the invocations of actions."""
        return (*self.changes, *self.invocations)

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to approve."""
        if self.invocations:
            return False
        if self.options.mode is PlanMode.REFRESH_ONLY and self.drift:
            return False
        return all(o.action is Action.NO_OP for o in self.outputs) and not any(
            c.moved_from
            or c.importing
            or (c.action is not Action.NO_OP and c.reason is not Reason.IN_CHECK)
            for c in self.changes
        )


def by_address(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda change: change.address.order()))
