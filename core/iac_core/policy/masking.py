"""Masks a policy's words. It has been given every secret of the plan, and may repeat any."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from iac_core.masking.secrets import MASK, Secrets
from iac_core.masking.spellings import SHORTEST
from iac_core.schema.model import BlockSchema, Nesting
from iac_core.values.model import Value

_INDEX = r"\w\[\d+\]"


class PlanSecrets(Secrets):
    """Keeps even the secrets that are too short for the run's own mask."""

    def __init__(self, run: Secrets) -> None:
        super().__init__()
        self._run = run
        self._words: set[str] = set()

    def add(self, text: str) -> None:
        self._run.add(text)
        if text.strip() and len(text) < SHORTEST:
            self._words.add(text)

    def add_all(self, value: Value) -> None:
        """Fractions count too."""
        self.add_unmarked(value)

    def add_plain(self, data: object) -> None:
        """Adds every string and number in decoded JSON."""
        if isinstance(data, dict | list):
            for item in data.values() if isinstance(data, dict) else data:
                self.add_plain(item)
        elif data is not None and not isinstance(data, bool):
            self.add(str(data))

    def mask(self, text: str) -> str:
        """A short secret counts where it is a word of its own, and not an instance's index."""
        text = self._run.mask(text)
        if not (words := [word for word in self._words if word in text]):
            return text
        any_word = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        pattern = rf"({re.escape(MASK)}|{_INDEX})|(?<!\w)(?:{any_word})(?!\w)"
        return re.sub(pattern, lambda found: found[1] or MASK, text)


def module_literals(module: Mapping[str, Any], given: Mapping[str, Any] = {}) -> Iterator[object]:
    """Yields the defaults and arguments of sensitive variables, from a module's JSON."""
    for name, variable in module.get("variables", {}).items():
        if variable.get("sensitive") or variable.get("ephemeral"):
            yield variable.get("default")
            yield given.get(name, {}).get("constant_value")
    for call in module.get("module_calls", {}).values():
        yield from module_literals(call["module"], call.get("expressions", {}))


def block_literals(expressions: Mapping[str, Any], schema: BlockSchema) -> Iterator[object]:
    """Yields the literals of a block's secret arguments, from its JSON."""
    for name, written in expressions.items():
        if attribute := schema.attributes.get(name):
            if attribute.sensitive or (attribute.nested and attribute.nested.schema.has_sensitive):
                yield written.get("constant_value")
        elif nested := schema.blocks.get(name):
            bodies = list(written.values()) if nested.nesting is Nesting.MAP else written
            for body in bodies if isinstance(bodies, list) else [bodies]:
                yield from block_literals(body, nested.schema)
