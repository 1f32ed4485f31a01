"""The records of a saved plan. They are apart from the model so that it can change.

Each is written as an array, so a new field goes last and has a default.
"""

from typing import TypeAlias

from msgspec import Struct

VERSION = 2
"""Version 2 adds deferred blocks, actions and a newer language. Other plans are version 1."""
ROOTS_VERSION = 3
"""A file of version 3 holds `SavedRoots`, the plans of several roots."""


class SavedValue(Struct, array_like=True, frozen=True, gc=False):
    type: int
    """A position in `SavedPlan.types`."""
    data: bytes
    sensitive: "tuple[SavedPath, ...]" = ()


SavedPath: TypeAlias = tuple[str | SavedValue, ...]
SavedRange: TypeAlias = tuple[str, int, int]
"""A file of the snapshot, and two offsets."""


class SavedChange(Struct, array_like=True, frozen=True, gc=False):
    address: str
    deposed: str
    provider: str
    action: str
    before: SavedValue
    after: SavedValue | None
    """None if it is `before` itself."""
    reason: str
    replace_paths: tuple[SavedPath, ...]
    moved_from: str | None
    importing: tuple[str, SavedValue | None] | None
    generated: str
    marks_only: bool
    causes: tuple[str, ...]
    was_protected: bool
    schema_version: int
    private: bytes
    identity: SavedValue | None
    range: SavedRange | None
    awaits_root: str = ""


class SavedDeferred(Struct, array_like=True, frozen=True):
    address: str
    kind: str
    reason: str
    origin: str
    argument: str
    waits_for: tuple[str, ...]
    range: SavedRange | None
    changes: list[tuple[SavedChange, list[int]]]
    """Each with the positions, among the keys of its address, of those that are unknown."""
    stored: int
    triggered: list[tuple[str, str]]


class SavedInvocation(Struct, array_like=True, frozen=True):
    address: str
    trigger: tuple[str, str, int, int] | None
    """The resource, the event, and the positions of the trigger and of the action in it."""
    provider: str
    config: SavedValue
    range: SavedRange | None


class SavedOutput(Struct, array_like=True, frozen=True):
    name: str
    action: str
    before: SavedValue
    after: SavedValue
    was_sensitive: bool
    sensitive: bool
    range: SavedRange | None


class SavedCheck(Struct, array_like=True, frozen=True):
    kind: str
    address: str
    status: str
    objects: list[tuple[str, str, tuple[str, ...]]]


class SavedDiagnostic(Struct, array_like=True, frozen=True):
    severity: str
    summary: str
    detail: str
    range: SavedRange | None
    address: str
    values: tuple[tuple[str, str], ...]
    related: list[tuple[SavedRange | None, str]]
    code: str | None = None


class SavedOptions(Struct, array_like=True, frozen=True):
    mode: str
    refresh: bool
    targets: list[str]
    excludes: list[str]
    replace: list[str]
    generate_into: str
    strict_moves: bool
    allow_deferral: bool = False
    invoke: str = ""


class SavedSnapshot(Struct, array_like=True, frozen=True):
    files: dict[str, str]
    folders: dict[str, str]
    default_host: str


class SavedProviderPlace(Struct, array_like=True, frozen=True):
    name: str
    facts: dict[str, tuple[str, ...]]
    variables: dict[str, tuple[str, ...]]
    is_changing: bool
    lost_objects: bool


class SavedDestination(Struct, array_like=True, frozen=True):
    root: str
    folder: str
    workspace: str
    state: str
    server: str
    location_id: str
    checkout: tuple[str, str, int | None] | None
    providers: list[SavedProviderPlace]
    protected: bool
    warnings: tuple[str, ...]


class SavedPlan(Struct, array_like=True, frozen=True):
    options: SavedOptions
    changes: list[SavedChange]
    drift: list[SavedChange]
    outputs: list[SavedOutput]
    checks: list[SavedCheck]
    diagnostics: list[SavedDiagnostic]
    variables: dict[str, SavedValue]
    types: list[bytes]
    prior_state: bytes | None
    """As in a state file."""
    state_digest: str
    snapshot: SavedSnapshot | None
    provider_versions: dict[str, str]
    workspace: str
    backend: str
    timestamp: str
    refreshed_at: float
    reused_refresh: bool
    location_id: str = ""
    remote_secrets: tuple[SavedValue, ...] = ()
    deferred: list[SavedDeferred] = []
    remote_reads: tuple[str, ...] = ()
    module_outputs: list[tuple[str, str, SavedValue]] = []
    """Each entry is a module instance, the name of one of its outputs, and its known value."""
    invocations: list[SavedInvocation] = []
    destination: SavedDestination | None = None
    verdicts: list[tuple[str, list[tuple[str, bool, tuple[str, ...]]]]] = []
    """Each policy has its findings: a message, whether it blocks, and the addresses it names."""


class SavedRoot(Struct, array_like=True, frozen=True):
    """Nothing here but `plan` is encrypted, so the rest holds no values and no code."""

    name: str
    status: str
    needs: tuple[str, ...]
    blocked_by: str
    plan: bytes | None
    """This is the root's own plan file, sealed by the root's own encryption."""
    errors: tuple[str, ...] = ()
    """These are the summaries and places of the errors that left the root without a plan."""


class SavedRoots(Struct, array_like=True, frozen=True):
    mode: str
    roots: list[SavedRoot]
