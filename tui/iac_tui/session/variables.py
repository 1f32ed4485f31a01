"""The user gives variables in the app by typing their values, or by choosing variable files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from iac_core import api
from iac_tui.session.open_root import OpenRoot


class GivenVariables:
    """Keeps what the user gave in the root's settings, from which every later run reads it."""

    def __init__(self, root: OpenRoot) -> None:
        self._root = root

    @property
    def asked(self) -> Mapping[str, api.Variable]:
        return self._root.asked

    @property
    def answers(self) -> Mapping[str, str]:
        return self._root.settings.answers

    @property
    def files(self) -> list[str]:
        return [flag.text for flag in self._root.settings.variables if flag.is_file]

    def ask(self, variables: Iterable[api.Variable]) -> None:
        self._root.asked.update({variable.name: variable for variable in variables})

    def drop_unanswered(self) -> None:
        """The next plan asks again for the values that it still lacks."""
        self._root.asked = {name: v for name, v in self.asked.items() if name in self.answers}

    def set_answers(self, answers: Mapping[str, str]) -> None:
        self._root.api = self._root.api.with_variables(answers=answers)

    def set_files(self, names: Iterable[str]) -> None:
        """The files come first, so that `-var` wins over them."""
        files = (api.VariableFlag(True, name) for name in names)
        values = (flag for flag in self._root.settings.variables if not flag.is_file)
        self._root.api = self._root.api.with_variables(flags=(*files, *values))
