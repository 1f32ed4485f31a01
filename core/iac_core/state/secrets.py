"""Finds the secrets in a state, so that they are masked wherever else they occur."""

from iac_core.masking.secrets import Secrets
from iac_core.state.model import State


def collect_output_secrets(state: State, secrets: Secrets) -> None:
    """Collects the secrets in outputs. Those in objects need a schema, and wait for decoding."""
    for output in state.outputs.values():
        if output.sensitive:
            secrets.add_all(output.value)
