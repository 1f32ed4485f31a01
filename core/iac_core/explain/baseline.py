"""Fingerprints what was last applied, to tell an edit from what only looks like one.

Nothing that goes into a secret is fingerprinted. The rest is hashed with a key that stays in the
user's cache, so a copy of the project's folder cannot confirm a guess at an unmarked secret either.
"""

from collections.abc import Iterator, Mapping
from hashlib import blake2b

from iac_core.diagnostics import Range
from iac_core.explain.definitions import Definition, DefinitionIndex
from iac_core.explain.outlines import Outline, outline
from iac_core.explain.secrecy import secret_definitions
from iac_core.history.key import existing_key, key_for_writing
from iac_core.masking.secrets import Secrets
from iac_core.plans.value_keys import Keys

_WITHHELD = 0
_UNSETTLED = -1
"""Some objects may have been applied with one text, and some with another."""
_PARTLY = "(partly applied)"


def fingerprints(
    definitions: DefinitionIndex, secrets: Secrets, earlier: Mapping[str, int] | None = None
) -> dict[str, int]:
    """Fingerprints the definitions. `earlier` is given if an apply may have missed some objects."""
    hasher, secret = _Hasher(key_for_writing()), secret_definitions(definitions)
    found = {hasher.name(owner): _WITHHELD for owner in definitions.owners}
    for definition in definitions:
        label, whole = definition.label, None if definition in secret else outline(definition)
        if whole is None or secrets.holds(whole.text):
            found[hasher.name(label)] = _WITHHELD
            continue
        own = {hasher.name(label, keys): hasher.number(text) for keys, text in _texts(whole)}
        if earlier and hasher.name(definition.owner) in earlier:
            own = {name: n if earlier.get(name) == n else _UNSETTLED for name, n in own.items()}
        found |= own
    if earlier is None:
        return found
    # What is gone may still be in the objects, but must not outlast its becoming part of a secret.
    keeps = not any(earlier.get(name) for name, number in found.items() if number == _WITHHELD)
    gone = dict.fromkeys(earlier if keeps else (), _UNSETTLED)
    return gone | found | {hasher.name(_PARTLY): _WITHHELD}


def _texts(whole: Outline, keys: Keys = ()) -> Iterator[tuple[Keys, str]]:
    yield keys, whole.text
    if whole.parts is not None:
        yield (*keys, None), whole.shape
        for key, part in whole.parts.items():
            yield from _texts(part, (*keys, key))


class Baseline:
    """Compares today's definitions with the fingerprints, if there are any that can be read."""

    def __init__(self, recorded: Mapping[str, int] | None, *, is_exact: bool = True) -> None:
        """Fingerprints are not exact if they are of a commit that fits the state only in part."""
        self.is_exact = is_exact
        self._hasher = _Hasher(existing_key() or b"")
        self._recorded = recorded or {}
        self._outlines: dict[Definition, Outline] = {}
        self.exists = self.knows("")
        self.is_partial = self.knows(_PARTLY)

    def knows(self, label: str) -> bool:
        """Tells whether that module, resource or definition existed at the last apply."""
        return self._hasher.name(label) in self._recorded

    def is_blind_to(self, definition: Definition) -> bool:
        withheld = self._recorded.get(self._hasher.name(definition.label)) == _WITHHELD
        if withheld or not self.knows(definition.owner):
            return True
        return not self.is_exact and self.edit(definition, ()) is None

    def is_unsettled(self, definition: Definition, keys: Keys) -> bool:
        """Tells whether that part may have reached some objects already, as in a partial apply."""
        return (
            not self.is_exact
            or self._recorded.get(self._hasher.name(definition.label, keys)) == _UNSETTLED
        )

    def edit(self, definition: Definition, keys: Keys) -> tuple[Keys, Range] | None:
        """Returns the innermost place where that part of the definition is not as it was."""
        if definition not in self._outlines:
            self._outlines[definition] = outline(definition)
        return self._edit(definition.label, self._outlines[definition], (), keys)

    def _edit(self, label: str, whole: Outline, at: Keys, keys: Keys) -> tuple[Keys, Range] | None:
        if self._matches(label, at, whole.text):
            return None
        if whole.parts is None or self._hasher.name(label, (*at, None)) not in self._recorded:
            return at, whole.range
        if keys and (key := keys[0]) is not None:
            if part := whole.parts.get(key):
                return self._edit(label, part, (*at, key), keys[1:])
            was_there = self._hasher.name(label, (*at, key)) in self._recorded
            return (at, whole.range) if was_there else None
        edits = (self._edit(label, part, (*at, k), keys[1:]) for k, part in whole.parts.items())
        reshaped = not self._matches(label, (*at, None), whole.shape)
        return next(filter(None, edits), (at, whole.range) if reshaped else None)

    def _matches(self, label: str, keys: Keys, text: str) -> bool:
        return self._recorded.get(self._hasher.name(label, keys)) == self._hasher.number(text)


class _Hasher:
    def __init__(self, key: bytes) -> None:
        self._keyed = blake2b(key=key, digest_size=7)

    def name(self, label: str, keys: Keys = ()) -> str:
        return self._digest(f"{label}{keys}").hex()

    def number(self, text: str) -> int:
        return 1 + int.from_bytes(self._digest(text))

    def _digest(self, text: str) -> bytes:
        hash = self._keyed.copy()
        hash.update(text.encode(errors="surrogatepass"))
        return hash.digest()
