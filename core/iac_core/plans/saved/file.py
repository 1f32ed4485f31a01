"""The saved plan file: a line that names the format and its version, a SHA-256, and msgpack."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

import msgspec

from iac_core.diagnostics import error
from iac_core.plans.model import Action, Plan, Reason
from iac_core.plans.saved.reader import plan_from_record
from iac_core.plans.saved.records import ROOTS_VERSION, VERSION, SavedPlan, SavedRoots
from iac_core.plans.saved.writer import plan_record
from iac_core.values.errors import CodecError

_NAME = b"iac-tui plan "
_HEADER = re.compile(rb"%b(\d{1,9})\n(.{32})" % _NAME, re.DOTALL)
_ZIP = b"PK\x03\x04"
_KEPT = (Reason.KEPT_BY_CONFIG, Reason.KEPT_BY_STATE)
_NEWER_CALL = r"(?:convert|assume[a-z]+)\s*\("


def encode_plan(plan: Plan) -> bytes:
    return _with_header(plan_record(plan), VERSION if _is_beyond_version_1(plan) else 1)


def _is_beyond_version_1(plan: Plan) -> bool:
    """Tells whether release 0.1.0 would misread the plan, or fail part of the way through it."""
    texts = plan.snapshot.files.values() if plan.snapshot else ()
    return (
        bool(plan.deferred or plan.invocations or plan.options.invoke)
        or any(c.action is Action.FORGET_THEN_CREATE or c.reason in _KEPT for c in plan.changes)
        or bool(plan.verdicts or (plan.destination and plan.destination.protected))
        or any(re.search(_NEWER_CALL, text) for text in texts)
    )


def encode_roots(record: SavedRoots) -> bytes:
    return _with_header(record, ROOTS_VERSION)


def _with_header(record: SavedPlan | SavedRoots, version: int) -> bytes:
    body = msgspec.msgpack.encode(record)
    return b"%b%d\n%b%b" % (_NAME, version, sha256(body).digest(), body)


def is_saved_plan(data: bytes) -> bool:
    """Tells whether the data is for `decode_plan` to read, or to refuse by name."""
    return data.startswith((_NAME, _ZIP))


def is_plan_of_roots(data: bytes) -> bool:
    """Tells from the first bytes of a file whether `plan -all` saved it."""
    return data.startswith(b"%b%d\n" % (_NAME, ROOTS_VERSION))


def decode_plan(data: bytes, name: str) -> Plan:
    if is_plan_of_roots(data):
        detail = f"{name} was saved by `plan -all`, and this command takes the plan of one root."
        raise error("Plan is for several roots", detail)
    with _body(data, name) as body:
        return plan_from_record(msgspec.msgpack.decode(body, type=SavedPlan), name)


def decode_roots(data: bytes, name: str) -> SavedRoots:
    with _body(data, name) as body:
        if not is_plan_of_roots(data):
            raise error("Plan is for one root", f"{name} was saved without -all.")
        return msgspec.msgpack.decode(body, type=SavedRoots)


@contextmanager
def _body(data: bytes, name: str) -> Iterator[bytes]:
    """Checks the header, and reports the file as damaged if the block cannot decode the rest."""
    if data.startswith(_ZIP):
        raise error(
            "Plan made by another tool",
            f"{name} looks like a plan saved by OpenTofu or Terraform, which only they can apply. "
            "To read it here, save the output of their `show -json` and open that with "
            "`iac-tui review`.",
        )
    if not data.startswith(_NAME):
        raise error("Not a saved plan", f"{name} was not written by `iac-tui plan -out`.")
    header = _HEADER.match(data)
    if header and int(header[1]) > ROOTS_VERSION:
        raise error(
            "Plan from a newer iac-tui",
            f"{name} has format version {int(header[1])}, and this iac-tui reads up to version "
            f"{ROOTS_VERSION}. Upgrade iac-tui, or plan again.",
        )
    damaged = error("Damaged plan", f"{name} was cut short or altered. Plan again.")
    if header is None or sha256(body := data[header.end() :]).digest() != header[2]:
        raise damaged
    try:
        yield body
    except (msgspec.DecodeError, CodecError, LookupError, ValueError):
        raise damaged from None
