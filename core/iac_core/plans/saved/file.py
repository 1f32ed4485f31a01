"""The saved plan file: a line that names the format and its version, a SHA-256, and msgpack."""

import re
from hashlib import sha256

import msgspec

from iac_core.diagnostics import error
from iac_core.plans.model import Plan
from iac_core.plans.saved.reader import plan_from_record
from iac_core.plans.saved.records import VERSION, SavedPlan
from iac_core.plans.saved.writer import plan_record
from iac_core.values.errors import CodecError

_NAME = b"iac-tui plan "
_HEADER = re.compile(rb"%b(\d{1,9})\n(.{32})" % _NAME, re.DOTALL)
_ZIP = b"PK\x03\x04"


def encode_plan(plan: Plan) -> bytes:
    body = msgspec.msgpack.encode(plan_record(plan))
    return b"%b%d\n%b%b" % (_NAME, VERSION if plan.deferred else 1, sha256(body).digest(), body)


def is_saved_plan(data: bytes) -> bool:
    """Whether it is for `decode_plan` to read, or to refuse by name."""
    return data.startswith((_NAME, _ZIP))


def decode_plan(data: bytes, name: str) -> Plan:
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
    if header and int(header[1]) > VERSION:
        raise error(
            "Plan from a newer iac-tui",
            f"{name} has format version {int(header[1])}, and this iac-tui reads up to version "
            f"{VERSION}. Upgrade iac-tui, or plan again.",
        )
    damaged = error("Damaged plan", f"{name} was cut short or altered. Plan again.")
    if header is None or sha256(body := data[header.end() :]).digest() != header[2]:
        raise damaged
    try:
        return plan_from_record(msgspec.msgpack.decode(body, type=SavedPlan), name)
    except (msgspec.DecodeError, CodecError, LookupError, ValueError):
        raise damaged from None
