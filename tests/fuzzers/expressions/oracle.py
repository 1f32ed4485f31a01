"""Asks the real OpenTofu about many expressions in a few runs.

A saved plan is the one place where it reveals types, refinements and marks together.
"""

import json
import subprocess
import zipfile

import msgspec
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from iac_core.values import msgpack_codec
from iac_core.values.marks import mark_paths
from iac_core.values.paths import Index
from iac_core.values.types import DYNAMIC, STRING, object_of
from tests.fuzzers.expressions.answers import FAILS, describe
from tests.support import peers
from tests.support.expressions import EPHEMERAL_TEXT

UNANSWERED = "unanswered"

_OPERANDS = f"""
resource "terraform_data" "pending" {{}}
variable "ephemeral" {{
  default   = "{EPHEMERAL_TEXT}"
  ephemeral = true
}}
locals {{
  unknown = tostring(terraform_data.pending.id)
}}
"""
_RESOURCE = object_of(
    {"id": STRING, "input": DYNAMIC, "output": DYNAMIC, "triggers_replace": DYNAMIC}
)


def ask(tofu, expressions, folder):
    """An answer for each expression. Those that fail are dropped until the rest make a plan."""
    (folder / "operands.tf").write_text(_OPERANDS)
    answers = dict.fromkeys(expressions, FAILS)
    pending = list(answers)
    while pending:
        failed = _plan(tofu, pending, folder)
        if failed is None:
            answers.update(zip(pending, map(describe, _planned(folder)), strict=True))
            break
        if not failed:
            answers.update(_bisect(tofu, pending, folder))
            break
        pending = [each for position, each in enumerate(pending) if position not in failed]
    return answers


def _bisect(tofu, expressions, folder):
    """For a failure that names no expression, such as an infinity that no plan can hold."""
    if len(expressions) == 1:
        return {expressions[0]: UNANSWERED}
    half = len(expressions) // 2
    return ask(tofu, expressions[:half], folder) | ask(tofu, expressions[half:], folder)


def _plan(tofu, expressions, folder):
    """None if there is now a plan; otherwise the positions of the expressions that failed."""
    lines = [f"e{position} = {each}" for position, each in enumerate(expressions)]
    names = ", ".join(f"local.e{position}" for position in range(len(lines)))
    resource = f'resource "terraform_data" "answers" {{ triggers_replace = [{names}] }}'
    (folder / "asked.tf").write_text("\n".join(["locals {", *lines, "}", resource, ""]))
    run = subprocess.run(
        [tofu, "plan", "-json", "-input=false", "-lock=false", "-out=plan.zip"],
        cwd=folder,
        env=peers.environment(),
        capture_output=True,
        check=False,
    )
    if run.returncode == 0:
        return None
    messages = [json.loads(line) for line in run.stdout.splitlines() if line.startswith(b"{")]
    ranges = [each["diagnostic"].get("range") for each in messages if each["@level"] == "error"]
    lines = {each["start"]["line"] for each in ranges if each and each["filename"] == "asked.tf"}
    return {line - 2 for line in lines} & set(range(len(expressions)))


def _fields(message, number):
    return [f.data for f in UnknownFieldSet(Empty.FromString(message)) if f.field_number == number]


def _planned(folder):
    with zipfile.ZipFile(folder / "plan.zip") as archive:
        plan = archive.read("tfplan")
    resource = next(r for r in _fields(plan, 3) if _fields(r, 13) == [b"terraform_data.answers"])
    [change] = _fields(resource, 9)
    [packed] = _fields(_fields(change, 2)[0], 1)
    paths = [tuple(map(_step, _fields(path, 1))) for path in _fields(change, 4)]
    return (
        mark_paths(msgpack_codec.decode(packed, _RESOURCE), paths).items["triggers_replace"].items
    )


def _step(step):
    if names := _fields(step, 1):
        return names[0].decode()
    key = msgspec.msgpack.decode(_fields(_fields(step, 2)[0], 1)[0])
    return Index(key[1] if isinstance(key, list) else key)
