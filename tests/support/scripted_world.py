"""The files that a test and its scripted provider share: objects, rules and a log of calls."""

import threading

import msgspec

UNKNOWN = "(unknown)"
"""Stands for an unknown value, in the log and in a rule's `returns`."""


class Options(msgspec.Struct, frozen=True):
    protocol: int = 6
    legacy: bool = False
    plan_destroy: bool = False
    schema_optional: bool = True
    """If false, it refuses every call until it has been asked for its schema."""
    schema_version: int = 0
    """Upgrading an older object sets its zone to "upgraded from <its version>"."""
    identity_version: int | None = None
    """None for a provider that has never heard of identities."""
    moves: bool = True
    socket_in_tmpdir: bool = False
    """As providers did before they could be told where to listen."""
    large_schema: bool = False
    """Large enough to be cached."""
    lists: bool = False
    """It can list objects, which needs an `identity_version` too."""


class Rule(msgspec.Struct, frozen=True):
    """The newest rule that fits a call is the one that counts."""

    call: str
    """schema, validate_provider, configure, validate, validate_data, validate_ephemeral, upgrade,
    upgrade_identity, move, refresh, plan, apply, import, read_data, open, renew, close, function,
    validate_action, plan_action, invoke, validate_list, list (named by its type) or stop. The log
    also has "applied", when an apply has changed its object, and "invoked", when an action has done
    its work."""
    name: str | None = None
    action: str | None = None
    """For plan and apply: create, update or delete."""
    skip: int = 0
    """How many fitting calls go by before it counts."""
    times: int | None = None
    delay: float = 0
    gate: str | None = None
    """Blocks until the test opens this gate. Stop makes a blocked or delayed call fail."""
    prints: int = 0
    """Bytes to write to each of its outputs first."""
    fail: str | None = None
    warn: str | None = None
    path: tuple[str | int, ...] = ()
    """Where the failure or warning points."""
    crash: bool = False
    partial: bool = False
    """It fails or crashes after doing its work, and a failure comes with the object."""
    returns: dict[str, object] | None = {}
    """Attributes to put in the answer, though not in the world; None for a null answer."""
    replace: tuple[str, ...] = ()
    """More attributes that a plan says force replacement."""
    defer: bool = False
    identity: dict[str, object] | None = None
    """To answer with, in place of the true one."""


class World:
    def __init__(self, folder):
        self.folder = folder
        self.log_file = folder / "calls.jsonl"
        self._rules_file = folder / "rules.json"
        self._objects = folder / "objects"
        self._counters = folder / "counters"
        for needed in (self._objects, self._counters):
            needed.mkdir(parents=True, exist_ok=True)
        self.log_file.touch()

    def objects(self):
        """By id."""
        found = (self.get(path.stem) for path in sorted(self._objects.glob("*.json")))
        return {attributes["id"]: attributes for attributes in found if attributes}

    def get(self, id):
        return self._read(self._objects / f"{id}.json", dict)

    def put(self, attributes):
        self._write(self._objects / f"{attributes['id']}.json", attributes)

    def remove(self, id):
        (self._objects / f"{id}.json").unlink(missing_ok=True)

    def count(self, what):
        """1, then 2, and so on, across threads and processes."""
        with (self._counters / what).open("ab", buffering=0) as tally:
            tally.write(b".")
            return tally.tell()

    def rules(self):
        return self._read(self._rules_file, list[Rule]) or []

    def save_rules(self, rules):
        if not rules:
            for counter in self._counters.glob("(rule *"):
                counter.unlink()
        self._write(self._rules_file, rules)

    def log(self, entry):
        with self.log_file.open("ab", buffering=0) as file:
            file.write(msgspec.json.encode(entry) + b"\n")

    def entries(self):
        return [msgspec.json.decode(line) for line in self.log_file.read_bytes().split(b"\n")[:-1]]

    def _read(self, path, shape):
        try:
            return msgspec.json.decode(path.read_bytes(), type=shape)
        except FileNotFoundError:
            return None

    def _write(self, path, data):
        draft = path.with_suffix(f".{threading.get_native_id()}")
        draft.write_bytes(msgspec.json.encode(data))
        draft.replace(path)
