"""Plans and states in files that the user names, encrypted where the configuration asks."""

from pathlib import Path

from iac_core import disk
from iac_core.diagnostics import reported
from iac_core.encryption.cipher import is_sealed
from iac_core.engine.job import Job
from iac_core.plans.model import Plan
from iac_core.plans.saved.file import decode_plan, encode_plan, is_saved_plan
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.state.file.codec import decode_state
from iac_core.state.model import State
from iac_core.state.secrets import collect_output_secrets

_OPENING = 400
"""How far into a JSON file the keys are that tell what it is."""


def _read(path: Path) -> bytes:
    with reported("read the file", str(path)):
        return path.read_bytes()


def save_plan(job: Job, plan: Plan, path: Path) -> None:
    data = job.site.encryption.plan.seal(encode_plan(plan))
    with reported("write the plan", str(path)):
        disk.write_file(path, data)


def open_plan(job: Job, path: Path) -> Plan:
    """One of ours, or else the `show -json` output of any tool, which can only be read."""
    return _plan_in(job, _read(path), path.name)


def _plan_in(job: Job, data: bytes, name: str) -> Plan:
    if is_saved_plan(data) or is_sealed(data):
        plan = decode_plan(job.site.encryption.plan.open(data), name)
    else:
        from iac_core.plans.json.reader import plan_from_json

        plan = plan_from_json(data, name)
    collect_plan_secrets(plan, job.run.secrets)
    return plan


def read_state(job: Job, data: bytes, name: str) -> State:
    """A state that the user hands over may be in the clear, even where states are encrypted."""
    if is_sealed(data):
        data = job.site.encryption.state.open(data)
    state = decode_state(data, name)
    collect_output_secrets(state, job.run.secrets)
    return state


def read_state_file(job: Job, path: Path) -> State:
    return read_state(job, _read(path), path.name)


def open_plan_or_state(job: Job, path: Path) -> Plan | State:
    data = _read(path)
    opening = data[:_OPENING].lstrip(b"\xef\xbb\xbf \t\r\n")
    is_state = opening.startswith(b"{") and (b'"lineage"' in opening or b'"version"' in opening)
    return (read_state if is_state else _plan_in)(job, data, path.name)
