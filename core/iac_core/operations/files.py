"""Plans and states in files that the user names, encrypted where the configuration asks."""

from pathlib import Path

from iac_core import disk
from iac_core.diagnostics import reported
from iac_core.encryption.cipher import is_sealed
from iac_core.operations.context import OperationContext
from iac_core.operations.review import reopened
from iac_core.plans.model import Plan
from iac_core.plans.saved.file import decode_plan, encode_plan, is_saved_plan
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.state.file.codec import decode_state
from iac_core.state.model import State
from iac_core.state.secrets import collect_output_secrets

_OPENING = 400
"""How far into a JSON file the keys are that tell what it is."""


def read_file(path: Path) -> bytes:
    with reported("read the file", str(path)):
        return path.read_bytes()


async def save_plan(context: OperationContext, plan: Plan, path: Path) -> None:
    # Getting a key may take a slow hash, a program or a server.
    data = await context.reading(lambda: context.sources.encryption.plan.seal(encode_plan(plan)))
    with reported("write the plan", str(path)):
        await context.writing(lambda: disk.write_file(path, data))


async def open_plan(context: OperationContext, path: Path) -> Plan:
    return await context.reading(lambda: _decode_plan(context, read_file(path), path.name))


async def open_plan_or_state(context: OperationContext, path: Path) -> Plan | State:
    return await context.reading(lambda: _read_plan_or_state(context, path))


def _read_plan_or_state(context: OperationContext, path: Path) -> Plan | State:
    data = read_file(path)
    opening = data[:_OPENING].lstrip(b"\xef\xbb\xbf \t\r\n")
    if opening.startswith(b"{") and (b'"lineage"' in opening or b'"version"' in opening):
        return decode_state_file(context, data, path.name)
    return _decode_plan(context, data, path.name)


async def open_state(context: OperationContext, source: Path | bytes) -> State:
    if isinstance(source, bytes):
        return await context.reading(lambda: decode_state_file(context, source, "standard input"))
    return await context.reading(lambda: decode_state_file(context, read_file(source), source.name))


def _decode_plan(context: OperationContext, data: bytes, name: str) -> Plan:
    if is_saved_plan(data) or is_sealed(data):
        plan = decode_plan(context.sources.encryption.plan.open(data), name)
    else:
        from iac_core.plans.json.reader import plan_from_json

        plan = plan_from_json(data, name)
    collect_plan_secrets(plan, context.run.secrets)
    return reopened(context, plan)


def decode_state_file(context: OperationContext, data: bytes, name: str) -> State:
    """A state that the user hands over may be in the clear, even where states are encrypted."""
    if is_sealed(data):
        data = context.sources.encryption.state.open(data)
    state = decode_state(data, name)
    collect_output_secrets(state, context.run.secrets)
    return state
