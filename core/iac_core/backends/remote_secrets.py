"""Other states' sensitive outputs are kept out of text, though OpenTofu gives them no mark.

A mark would show in plans and states. Without one, the reader's state does not say which outputs
were sensitive, so only the state that they came from can tell.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeAlias

from iac_core.addresses.resources import ObjectAddress
from iac_core.backends.protocol import DEFAULT_BACKEND
from iac_core.diagnostics import DiagnosticError
from iac_core.masking.secrets import Secrets
from iac_core.state.model import State, StoredOutput
from iac_core.values.model import Value, same
from iac_core.values.rebuild import without_marks

Outputs: TypeAlias = Mapping[str, StoredOutput]
StateReader: TypeAlias = Callable[[str, Value, str, str], Outputs]
"""A reader takes a backend's type, its arguments, a workspace and the data source's name."""


class RemoteSecrets:
    """An instance learns the other states' secrets for one run. Its calls block."""

    def __init__(self, read: StateReader, secrets: Secrets) -> None:
        self.found: list[Value] = []
        self._read = read
        self._secrets = secrets
        self._outputs: dict[str, Outputs] = {}

    def read(self, type: str, config: Value, workspace: str, name: str) -> dict[str, Value]:
        """This call reads the outputs for a data source, and learns those that are sensitive."""
        outputs = self._outputs[name] = self._read(type, config, workspace, name)
        for output in outputs.values():
            if output.sensitive:
                self._add(output.value)
        return {key: output.value for key, output in outputs.items()}

    def learn_stored(self, state: State, *, trusted: bool = True) -> None:
        """Each remote output in `state` counts as a secret, unless its own state shows it now.

        A state that is not `trusted` cannot make this run send its credentials to a server.
        """
        for address in filter(_is_remote_state, state.objects):
            from iac_core.providers.builtin.remote_outputs import reading_of
            from iac_core.providers.builtin.remote_state import RemoteState
            from iac_core.state.objects import decode_object

            with suppress(DiagnosticError):
                stored = decode_object(state.objects[address], RemoteState.block)
                reading = reading_of(without_marks(stored), str(address))
                if reading.name not in self._outputs and (
                    trusted or reading.backend == DEFAULT_BACKEND
                ):
                    with suppress(DiagnosticError, OSError):
                        self.read(reading.backend, reading.config, reading.workspace, reading.name)
                self._add_unless_shown(reading.outputs, self._outputs.get(reading.name, {}))

    def _add_unless_shown(self, stored: Mapping[str, Value], present: Outputs) -> None:
        shown = {name: output.value for name, output in present.items() if not output.sensitive}
        for name, value in stored.items():
            if name not in shown and not any(same(value, other) for other in shown.values()):
                self._add(value)

    def _add(self, value: Value) -> None:
        self.found.append(value)
        self._secrets.add_unmarked(value)


def _is_remote_state(address: ObjectAddress) -> bool:
    return address.instance.resource.type == "terraform_remote_state"
