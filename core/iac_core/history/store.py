"""Stores past applies in one directory. It holds addresses, timings and places, never values.

It is a convenience: what cannot be written is dropped, and what is damaged is passed over.
"""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, json

from iac_core import disk
from iac_core.diagnostics import DiagnosticError, error
from iac_core.plans.destination import Destination
from iac_core.plans.model import Action, Plan, PlanMode
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_core.state.model import State

VERSION = 2
"""Version 2 is only for a past apply that invoked actions."""
KEPT_RUNS = 100
KEPT_EXPRESSIONS = 500
_NEW_TIMING_WEIGHT = 0.5
_OTHER_HALF = {"create": "delete", "delete": "create"}


class _File(Struct, frozen=True, kw_only=True):
    version: int = 1


class PastChange(Struct, frozen=True, gc=False):
    """Records how one change of a past apply ended, and how long it took."""

    address: str
    action: Action
    ending: Ending
    seconds: float
    imported: bool = False


class PastApply(_File, frozen=True):
    """Records one past apply: when it ended, how it went, and each of its changes."""

    finished_at: float
    """The time is in seconds since the epoch."""
    seconds: float
    mode: PlanMode
    failed: bool
    stopped: bool
    changes: tuple[PastChange, ...]
    round: int = 1
    deferred: int = 0
    """This many blocks were left for a later round."""


class _Timings(_File, frozen=True):
    seconds: dict[str, float] = {}


class _Protected(_File, frozen=True):
    addresses: frozenset[str] = frozenset()


class _Baseline(_File, frozen=True):
    lineage: str = ""
    serial: int = 0
    fingerprints: dict[str, int] = {}


class _LastDestination(_File, frozen=True):
    applied_at: float = 0.0
    destination: Destination | None = None


class _Expressions(_File, frozen=True):
    lines: list[str] = []


F = TypeVar("F", bound=_File)


class History:
    """Reads and writes one workspace's past applies, timings and console history."""

    def __init__(self, data_dir: Path, workspace: str) -> None:
        own = data_dir / "iac-tui"
        self._folder = own / "history" / workspace
        self._runs = self._folder / "runs"
        self._protected = self._folder / "protected.json"
        self._baseline = self._folder / "baseline.json"
        self._destination = self._folder / "destination.json"
        self.applied_path = self._folder / "applied.bin"
        self._timings = own / "timings.json"
        self._expressions = own / "console.json"

    def record(self, plan: Plan, result: ApplyResult) -> None:
        changes = tuple(
            PastChange(
                str(o.address),
                o.change.action,
                o.ending,
                round(o.seconds, 3),
                bool(o.change.importing),
            )
            for o in result.outcomes
        )
        mode = plan.options.mode
        run = PastApply(
            time.time(),
            result.seconds,
            mode,
            result.failed,
            result.stopped,
            changes,
            plan.options.round,
            len(plan.deferred),
            version=VERSION if plan.invocations else 1,
        )
        _write(self._runs / f"{time.time_ns():020}.json", run)
        with suppress(OSError):
            for path in self._run_files()[KEPT_RUNS:]:
                path.unlink()
        self._learn(result.outcomes)

    def delete(self) -> None:
        """Removes this workspace's records. The timings and the console's lines are shared."""
        shutil.rmtree(self._folder, ignore_errors=True)

    def _learn(self, outcomes: Iterable[Outcome]) -> None:
        samples = defaultdict(list)
        for outcome in outcomes:
            if outcome.ending is Ending.DONE and not outcome.change.marks_only:
                type = outcome.address.instance.resource.type
                if outcome.change.action.replaces:
                    if outcome.change.action.destroys:
                        samples[f"{type} delete"].append(outcome.delete_seconds)
                    samples[f"{type} create"].append(outcome.seconds - outcome.delete_seconds)
                else:
                    samples[f"{type} {outcome.change.action.value}"].append(outcome.seconds)
        for key, seconds in samples.items():
            median = sorted(seconds)[len(seconds) // 2]
            before = self._estimates.get(key, median)
            self._estimates[key] = before + _NEW_TIMING_WEIGHT * (median - before)
        if samples:
            _write(self._timings, _Timings(self._estimates))

    def _run_files(self) -> list[Path]:
        return sorted(self._runs.glob("*.json"), reverse=True)

    def runs(self) -> list[PastApply]:
        """Returns past applies, newest first. One from a newer iac-tui raises `DiagnosticError`."""
        return [run for path in self._run_files() if (run := _read(path, PastApply))]

    @cached_property
    def _estimates(self) -> dict[str, float]:
        return _read_quietly(self._timings, _Timings()).seconds

    def estimate(self, resource_type: str, operation: str) -> float | None:
        """Estimates seconds. If only replacements were timed, each half has a share."""
        seconds = self._estimates.get(f"{resource_type} {operation}")
        if seconds is not None or operation not in _OTHER_HALF:
            return seconds
        for action in (Action.DELETE_THEN_CREATE, Action.CREATE_THEN_DELETE):
            if whole := self._estimates.get(f"{resource_type} {action.value}"):
                other = self._estimates.get(f"{resource_type} {_OTHER_HALF[operation]}", whole)
                return whole - other if other < whole else whole / 2
        return None

    def forget_timings(self) -> None:
        _write(self._timings, _Timings())

    def baseline(self, state: State) -> dict[str, int] | None:
        """Returns the fingerprints of the configuration, if its last apply left this very state."""
        found = _read_quietly(self._baseline, _Baseline())
        fits = state.lineage and (found.lineage, found.serial) == (state.lineage, state.serial)
        return found.fingerprints if fits else None

    def set_baseline(self, state: State, fingerprints: dict[str, int]) -> None:
        _write(self._baseline, _Baseline(state.lineage, state.serial, fingerprints))

    def destinations(self) -> dict[str, Destination]:
        """Returns where the last apply in each workspace went, the newest last."""
        paths = self._folder.parent.glob(f"*/{self._destination.name}")
        found = [_read_quietly(path, _LastDestination()) for path in paths]
        found.sort(key=lambda each: each.applied_at)
        return {each.destination.workspace: each.destination for each in found if each.destination}

    def set_destination(self, destination: Destination) -> None:
        _write(self._destination, _LastDestination(time.time(), destination))

    def expressions(self) -> list[str]:
        """Returns what was typed at the console, the newest last."""
        return _read_quietly(self._expressions, _Expressions()).lines

    def add_expression(self, text: str) -> None:
        lines = [*(line for line in self.expressions() if line != text), text]
        _write(self._expressions, _Expressions(lines[-KEPT_EXPRESSIONS:]))

    def protected(self) -> frozenset[str]:
        """Returns the blocks that had `prevent_destroy` at the last apply."""
        return _read_quietly(self._protected, _Protected()).addresses

    def set_protected(self, config_addresses: Iterable[object]) -> None:
        addresses = frozenset(map(str, config_addresses))
        if addresses != self.protected():
            _write(self._protected, _Protected(addresses))


def _read(path: Path, shape: type[F]) -> F | None:
    try:
        data = path.read_bytes()
        version = json.decode(data, type=_File).version
        if version > VERSION:
            raise error(
                "History format is too new",
                f"{path} has version {version}, and the newest that this iac-tui reads is "
                f"{VERSION}. Upgrade iac-tui, or delete the file.",
            )
        return json.decode(data, type=shape)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def _read_quietly(path: Path, default: F) -> F:
    with suppress(DiagnosticError):
        return _read(path, type(default)) or default
    return default


def _write(path: Path, content: _File) -> None:
    with suppress(OSError, DiagnosticError):
        _read(path, _File)  # A newer file is left as it is.
        disk.write_file(path, json.encode(content), durable=False)
