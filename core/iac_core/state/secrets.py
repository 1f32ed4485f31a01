"""Finds the secrets in a state, so that they are masked wherever else they occur."""

from iac_core.masking.secrets import Secrets
from iac_core.state.model import State


def collect_output_secrets(state: State, secrets: Secrets) -> None:
    """The secrets in objects are collected as those are decoded, since that takes a schema."""
    for output in state.outputs.values():
        if output.sensitive:
            secrets.add_all(output.value)
