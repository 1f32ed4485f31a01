"""Finds the least configuration that the provider accepts, and that leaves an object as it is."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from iac_core.genconfig.parts import ConfigPart, configuration, survey, tally
from iac_core.providers.protocol import ProviderDiagnostic
from iac_core.schema.model import BlockSchema
from iac_core.values.json_strings import document_in, encoded
from iac_core.values.model import NULL, Value

_MOST_PROBES = 200
"""One object gets at most this many probes. After that, the best configuration so far stands."""
_FAULTLESS = 0, False, 0
_Names = tuple[str, ...]


class ProbeResult(Struct, frozen=True):
    errors: Sequence[ProviderDiagnostic] = ()
    planned: Value = NULL
    changes: bool = False
    forcing: Sequence[str] = ()
    """`forcing` names the arguments over which the provider would replace the object."""


class Probe(Protocol):
    """Validates and plans a configuration. Values cross it without marks."""

    async def keeping(self, config: Value) -> ProbeResult:
        """Plans the configuration for the imported object."""

    async def creating(self, config: Value) -> ProbeResult:
        """Plans the configuration for a new object, which shows the provider's defaults."""


class Precedent(Struct, frozen=True):
    """Says what one object's search found, to be tried first for objects of the same shape."""

    was_faultless: bool
    """`was_faultless` says that the first configuration needed no repair."""
    workable: frozenset[_Names]
    """`workable` names what the configuration had once it was repaired."""
    needed: frozenset[_Names]
    """`needed` names what was left of that without the defaults."""
    defaults: frozenset[ConfigPart]
    """`defaults` holds the parts that the provider was seen to supply by itself."""
    had_alternatives: bool


class ProbedConfig(Struct, frozen=True):
    config: Value
    result: ProbeResult
    precedent: Precedent | None = None


class _Candidate(Struct, frozen=True):
    chosen: frozenset[ConfigPart]
    respelt: Mapping[ConfigPart, Value]
    draft: ProbedConfig
    lost: frozenset[ConfigPart]
    """`lost` holds the object's parts that the plan would change."""
    faults: tuple[int, bool, int]
    """`faults` counts errors, a replacement, and differences. Less is better."""


async def repair(
    block: BlockSchema,
    found: Value,
    probe: Probe,
    omitted: Container[str] = (),
    precedent: Precedent | None = None,
) -> ProbedConfig:
    """A `precedent` only says what to try first: the provider still plans what is returned."""
    search = _Search(block, found, probe, omitted)
    return (precedent and await search.follow(precedent)) or await search.run()


class _Search:
    def __init__(
        self, block: BlockSchema, found: Value, probe: Probe, omitted: Container[str]
    ) -> None:
        self._block = block
        self._found = found
        self._probe = probe
        self._traits = {
            part: traits for part, traits in survey(block, found) if part.names[0] not in omitted
        }
        self._tally = tally(block, found)
        self._optional = [part for part, traits in self._traits.items() if not traits.required]
        self._results: dict[Value, ProbeResult] = {}
        self._creations: dict[Value, ProbeResult] = {}
        self._defaults: set[ConfigPart] = set()
        self._likely = frozenset(
            part
            for part, traits in self._traits.items()
            if traits.required or not (traits.blank or traits.deprecated or traits.secret)
        )

    async def run(self) -> ProbedConfig:
        workable = lean = await self._workable()
        if workable.faults[0]:
            return (await self._with_documents(workable)).draft
        for level in self._levels(workable.chosen):
            # What is computed may follow from the rest, as `tags_all` does from `tags`.
            for computed in True, False:
                group = [part for part in level if self._traits[part].computed is computed]
                lean = await self._without_defaults(lean, group)
        best = await self._without_alternatives(lean)
        precedent = Precedent(
            workable.chosen == self._likely and workable.faults == _FAULTLESS,
            _names(workable.chosen),
            _names(lean.chosen),
            frozenset(self._defaults | (workable.chosen - lean.chosen)),
            best.chosen != lean.chosen,
        )
        return replace((await self._with_documents(best)).draft, precedent=precedent)

    async def follow(self, precedent: Precedent) -> ProbedConfig | None:
        """Leaves out at once what the precedent did. Returns None if the object needs more."""
        chosen, faults = self._likely, _FAULTLESS
        if not precedent.was_faultless:
            # What the provider objects to may be a value, so a repair is never copied.
            workable = await self._workable()
            chosen, faults = workable.chosen, workable.faults
        if faults[0] or _names(chosen) != precedent.workable:
            return None
        for level in self._levels(chosen):
            group = [p for p in level if p.names not in precedent.needed or p in precedent.defaults]
            if group:
                chosen = chosen.difference(group)
                candidate = await self._try(chosen, {})
                if candidate.faults > faults or await self._not_implied(candidate, group):
                    return None
        best = await self._try(chosen, {})
        if best.faults > faults:
            return None
        if precedent.had_alternatives:
            best = await self._without_alternatives(best)
        return (await self._with_documents(best)).draft

    async def _workable(self) -> _Candidate:
        best = await self._made_valid(await self._try(self._likely, {}))
        return best if best.faults[0] else await self._made_faithful(best)

    def _levels(self, chosen: frozenset[ConfigPart]) -> list[list[ConfigPart]]:
        """Groups the optional parts by depth, the innermost first."""
        return [
            [part for part in self._optional if part in chosen and len(part.names) == depth]
            for depth in sorted({len(part.names) for part in chosen}, reverse=True)
        ]

    @property
    def _is_spent(self) -> bool:
        return len(self._results) >= _MOST_PROBES

    async def _try(
        self, chosen: frozenset[ConfigPart], respelt: Mapping[ConfigPart, Value]
    ) -> _Candidate:
        config = configuration(self._block, self._found, chosen, respelt)
        if (result := self._results.get(config)) is None:
            result = self._results[config] = await self._probe.keeping(config)
        planned = tally(self._block, result.planned) if result.changes else self._tally
        lost, gained = self._tally - planned, planned - self._tally
        self._defaults.update(gained)
        differences = result.changes + lost.total() + gained.total()
        faults = len(result.errors), bool(result.forcing), differences
        return _Candidate(chosen, respelt, ProbedConfig(config, result), frozenset(lost), faults)

    async def _created(self, candidate: _Candidate) -> ProbeResult:
        config = candidate.draft.config
        if config not in self._creations:
            self._creations[config] = await self._probe.creating(config)
        return self._creations[config]

    async def _toggle(self, candidate: _Candidate, parts: Iterable[ConfigPart]) -> _Candidate:
        return await self._try(candidate.chosen.symmetric_difference(parts), candidate.respelt)

    async def _made_valid(self, start: _Candidate, fixed: Iterable[ConfigPart] = ()) -> _Candidate:
        """Drops or adds what the errors name. Curing one may bring more to light."""
        best, current, settled = start, start, set(fixed)
        while errors := current.draft.result.errors:
            cures: list[tuple[_Candidate, list[ConfigPart]]] = []
            for move in self._remedies(current, errors, settled):
                if self._is_spent or (cures and not any(cures[-1][0].faults)):
                    break
                candidate = await self._toggle(current, move)
                if any(each not in candidate.draft.result.errors for each in errors):
                    cures.append((candidate, move))
            if not cures:
                break
            current, move = min(cures, key=lambda cure: cure[0].faults)
            settled.update(move)
            best = min(best, current, key=lambda candidate: candidate.faults)
        return best

    def _remedies(
        self, candidate: _Candidate, errors: Sequence[ProviderDiagnostic], settled: set[ConfigPart]
    ) -> list[list[ConfigPart]]:
        """Lists parts to toggle. What is least missed goes first, and a secret comes in last."""

        def worth(part: ConfigPart) -> tuple[bool, ...]:
            traits = self._traits[part]
            if part in candidate.chosen:
                return False, not traits.blank, not traits.deprecated, not traits.computed
            return True, traits.secret, traits.deprecated, traits.blank

        free = [part for part in self._optional if part not in settled]
        words = _words(errors)
        named = [part for part in free if part.names[-1] in words] or free
        # Of `name` and `name_prefix`, or a zone and its id, the plainer one stays.
        named.sort(key=lambda part: (worth(part), -len(part.names[-1])))
        moves: dict[tuple[tuple[str, ...], bool], list[ConfigPart]] = {}
        for part in named:
            moves.setdefault((part.names, part in candidate.chosen), []).append(part)
        return [*moves.values(), *([p] for move in moves.values() if move[1:] for p in move)]

    async def _made_faithful(self, best: _Candidate) -> _Candidate:
        """Sets what the plan would otherwise change, and drops what changes by being set."""
        lost = [part for part in self._optional if part in best.lost]
        missing = [part for part in lost if part not in best.chosen]
        depth = min((len(part.names) for part in missing), default=0)
        outermost = [part for part in missing if len(part.names) == depth]
        singly = sorted(lost, key=lambda part: part in best.chosen)
        for move in [outermost, *([part] for part in singly)]:
            if self._is_spent:
                break
            candidate = await self._made_valid(await self._toggle(best, move), move)
            if candidate.faults < best.faults:
                return await self._made_faithful(candidate)
        return best

    async def _without_defaults(self, best: _Candidate, group: list[ConfigPart]) -> _Candidate:
        """Tries to leave out the whole group at once, and learns from what goes wrong."""
        if not group or self._is_spent:
            return best
        candidate = await self._toggle(best, group)
        if candidate.faults <= best.faults:
            needed = await self._not_implied(candidate, group)
            if not needed:
                return candidate
        else:
            needed = set(candidate.lost - best.lost).intersection(group)
        if needed:
            return await self._without_defaults(best, [p for p in group if p not in needed])
        if len(group) > 1:
            words = _words(candidate.draft.result.errors)
            named = [part for part in group if part.names[-1] in words]
            first = named if 0 < len(named) < len(group) else group[: len(group) // 2]
            best = await self._without_defaults(best, [p for p in group if p not in first])
            best = await self._without_defaults(best, first)
        return best

    async def _without_alternatives(self, best: _Candidate) -> _Candidate:
        """Drops a computed argument that follows from an alternative to it."""
        kept = [part for part in self._optional if part in best.chosen and len(part.names) == 1]
        computed = {part for part in kept if self._traits[part].computed}
        if not computed or len(computed) == len(kept):
            return best
        for diagnostic in (await self._toggle(best, kept)).draft.result.errors:
            words = _words([diagnostic])
            named = {part for part in kept if part.names[0] in words}
            if named - computed and (followers := named & computed & best.chosen):
                candidate = await self._toggle(best, followers)
                if candidate.faults <= best.faults and await self._creates_as_well(candidate, best):
                    best = candidate
        return best

    async def _creates_as_well(self, candidate: _Candidate, best: _Candidate) -> bool:
        """Tells whether a new object, with no computed values yet, could be planned too."""
        errors = (await self._created(candidate)).errors
        return not errors or errors == (await self._created(best)).errors

    async def _not_implied(self, candidate: _Candidate, group: list[ConfigPart]) -> set[ConfigPart]:
        """Returns the parts that are no defaults, such as a name that would be generated."""
        filled = {p.names[:-1] for p in candidate.chosen if not self._traits[p].blank}
        telling = {
            part
            for part in group
            if not self._traits[part].blank and (part.names in filled or not self._nests(part))
        }
        if not telling:
            return telling
        created = await self._created(candidate)
        if created.errors:
            # A schema cannot say of a block that it is computed.
            computed = {p for p in telling if self._traits[p].computed or self._nests(p)}
            words = _words(created.errors)
            return {part for part in computed if part.names[-1] in words} or computed
        planned, left_out = tally(self._block, created.planned).keys(), _names(group)
        self._defaults.update(p for p in planned - candidate.chosen if p.names in left_out)
        return telling - planned

    def _nests(self, part: ConfigPart) -> bool:
        block = self._block
        for name in part.names[:-1]:
            block = block.children[name].schema
        return part.names[-1] in block.children

    async def _with_documents(self, best: _Candidate) -> _Candidate:
        """Respells JSON as `jsonencode` would, wherever the provider sees no difference in that."""
        for part, traits in self._traits.items():
            document = document_in(part.value) if part in best.chosen else None
            if document is None or traits.secret or self._is_spent:
                continue
            candidate = await self._try(best.chosen, {**best.respelt, part: encoded(document)})
            if candidate.faults <= best.faults and part not in candidate.lost:
                best = candidate
        return best


def _names(parts: Iterable[ConfigPart]) -> frozenset[_Names]:
    return frozenset(part.names for part in parts)


def _words(errors: Iterable[ProviderDiagnostic]) -> set[str]:
    """Returns the names that the errors may be about."""
    words: set[str] = set()
    for each in errors:
        words.update(re.findall(r"\w+", f"{each.summary} {each.detail}"))
        words.update(step for step in each.path if isinstance(step, str))
    return words
