"""Defines the events that the engine sends while it works. Each `at` is `time.monotonic()`.

Events are delivered on the engine's thread, so a sink must be quick. Their text is masked, but may
hold control characters.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Diagnostic, Range

if TYPE_CHECKING:
    from iac_core.plans.model import Plan
    from iac_core.plans.roots import RootResult


class Phase(Enum):
    INIT = "init"
    LOAD = "load"
    PLAN = "plan"
    APPLY = "apply"


class RunStarted(Struct, frozen=True):
    """The run has its turn. It is sent again if the run has to start over."""

    workspace: str


class BackendOpened(Struct, frozen=True):
    type: str


class ModulesLoaded(Struct, frozen=True):
    folders: tuple[str, ...]
    """`folders` holds the directory of each module, from the root module's."""
    downloaded: Mapping[str, Range] = {}
    """For each of those that `init` downloads, this is the call in the user's own files."""


class PhaseStarted(Struct, frozen=True):
    phase: Phase
    at: float


class PhaseFinished(Struct, frozen=True):
    phase: Phase
    at: float
    failed: bool


class NodeKind(Enum):
    VARIABLE = "variable"
    LOCAL = "local"
    OUTPUT = "output"
    PROVIDER = "provider"
    MODULE = "module"
    CHECK = "check"
    RESOURCE = "resource"
    """A resource block. In a plan it does the work of all its instances."""
    CHANGE = "change"
    """In an apply, a change node is one operation on one object."""
    JOIN = "join"
    """A join node does nothing but wait for others."""


class Operation(Enum):
    REFRESH = "refresh"
    PLAN = "plan"
    IMPORT = "import"
    READ = "read"
    OPEN = "open"
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"
    FORGET = "forget"
    PROVISION = "provision"
    INVOKE = "invoke"


class GraphNode(Struct, frozen=True):
    """Describes a node. Events and `waits_for` name it by its position in `GraphBuilt.nodes`."""

    kind: NodeKind
    label: str
    """The label is the node's full address."""
    module: tuple[str, ...]
    waits_for: Sequence[int]
    range: Range | None = None
    address: ObjectAddress | None = None
    operation: Operation | None = None
    estimate: float | None = None
    """For a change, this is how many seconds such an operation has taken this user before."""


class GraphBuilt(Struct, frozen=True):
    """A graph is about to be walked, with every node waiting. A destroy plan walks two in turn."""

    phase: Phase
    nodes: Sequence[GraphNode]


class Status(Enum):
    WAITING = "waiting"
    QUEUED = "queued"
    """A queued node waits only for a free slot."""
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"


class NodeChanged(Struct, frozen=True, gc=False):
    """A node's status changed. One that takes no time goes straight from waiting to its end."""

    node: int
    status: Status
    at: float
    blocked_by: int | None = None
    """A skipped node names the failed node that blocked it, or None if the run was stopped."""


class ObjectsFound(Struct, frozen=True):
    """A plan has found the objects that a resource node will work on. They start out queued."""

    node: int
    addresses: Sequence[ObjectAddress]


class ObjectChanged(Struct, frozen=True, gc=False):
    """An operation on an object started (`RUNNING`) or ended (`DONE`, `FAILED`).

    In a plan, each object found ends with the end of a `PLAN`, whatever came before.
    """

    node: int
    address: ObjectAddress
    operation: Operation
    status: Status
    at: float
    id: str = ""
    """This is the object's id, if it has one that is no secret."""
    provisioner: str = ""
    """For a `PROVISION`, this is the provisioner's type."""


class Logged(Struct, frozen=True):
    """A provisioner printed a line, or an action sent a message, which may have several."""

    node: int
    address: ObjectAddress
    provisioner: str
    """This is empty for an action."""
    line: str


class Progressed(Struct, frozen=True):
    """`init` reached a step. A download repeats its `task` with the bytes so far."""

    task: str
    done: int = 0
    total: int = 0


class PlannedUnrefreshed(Struct, frozen=True):
    """The plan is likely to be this one. Each such event replaces the one before.

    Objects that have not been read yet are planned from the stored state, and those that need a
    read are missing. The plan can be shown, but neither saved nor applied.
    """

    plan: "Plan"


class RootQueued(Struct, frozen=True):
    """In a run on several roots, this one now waits only for its turn. `RunStarted` follows."""

    at: float


class RootEnded(Struct, frozen=True):
    """In a run on several roots, this one has ended, or will not start."""

    result: "RootResult[object]"
    at: float


class Diagnosed(Struct, frozen=True):
    """An error or a warning was found. The result of the run holds it as well."""

    diagnostic: Diagnostic


Event: TypeAlias = (
    RunStarted
    | BackendOpened
    | ModulesLoaded
    | PhaseStarted
    | PhaseFinished
    | GraphBuilt
    | NodeChanged
    | ObjectsFound
    | ObjectChanged
    | Logged
    | Progressed
    | PlannedUnrefreshed
    | RootQueued
    | RootEnded
    | Diagnosed
)
Sink: TypeAlias = Callable[[Event], None]


class RunEvent(Struct, frozen=True, gc=False):
    """Wraps an event with the name of the root and the id of the run that it comes from."""

    root: str
    run: int
    event: Event
