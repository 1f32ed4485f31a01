"""`refactor keep-drift`: writes a change that was made outside into the configuration."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from iac_core.addresses.parsing import parse_attribute
from iac_core.addresses.resources import ObjectAddress, Target
from iac_core.diagnostics import DiagnosticError, did_you_mean, error
from iac_core.hcl.nodes import Expression
from iac_core.masking.secrets import Secrets
from iac_core.operations.refactor.model import Refactoring, RootProof
from iac_core.operations.refactor.proof import Prover, changes_of, is_alike, refuse_mismatches
from iac_core.operations.refactor.scope import RefactorRuntime, RefactorScope, opened
from iac_core.plans.model import Action, Change, Plan
from iac_core.refactoring.drift import Difference, differences, ignore, is_set
from iac_core.refactoring.literal_edits import fits, write_values
from iac_core.refactoring.literals import LiteralOrigin, LiteralSearch
from iac_core.refactoring.source.editor import Editor, FileEdit
from iac_core.values.model import MARKS, Value, flags_of
from iac_core.values.parts import leaves
from iac_core.values.paths import Path, path_text

_MOST_TRIED = 8
"""So many literals are tried for one value, each with a plan."""


async def keep_drift(
    runtime: RefactorRuntime, address: str, only: Sequence[str], ignores: bool
) -> Refactoring:
    target, path = parse_attribute(address)
    async with opened(runtime) as scope:
        own, prover = scope.require_root(), Prover(scope, only)
        await prover.include([own], required=True)
        change, drifted = _drift(prover.before[own], target, path)
        editor, instance = scope.editor(), change.address.instance
        configuration = await scope.configuration(own, prover.before[own])
        search = LiteralSearch(editor, scope.folder, configuration, _given(scope, own, editor))
        blocks = search.resource_blocks(instance)

        def candidates(difference: Difference) -> Iterator[LiteralOrigin]:
            for origin in search.origins(instance, difference.path):
                file = editor.file_of(origin.expression.range.source)
                if fits(origin, difference) and not editor.is_downloaded(file.path):
                    yield origin

        secret = [each for each in drifted if _is_secret(each, runtime.secrets)]
        options = [
            [] if ignores or each in secret else list(islice(candidates(each), _MOST_TRIED))
            for each in drifted
        ]

        # What the block does not set may follow from the rest, as `tags_all` does from `tags`.
        derived = [each for each in drifted if not is_set(blocks, each.path)]
        derived = [] if derived == drifted else derived

        def ignored() -> list[Difference]:
            pairs = zip(drifted, options, strict=True)
            return [each for each, left in pairs if not left and each not in derived]

        def edits() -> tuple[FileEdit, ...]:
            editor.start_over()
            pairs = zip(drifted, options, strict=True)
            write_values(editor, [(left[0], each.real) for each, left in pairs if left])
            if paths := [each.address for each in ignored()]:
                ignore(editor, blocks, paths)
            return editor.edits()

        while any(options) or derived:
            remaining, files = drifted, edits()
            with suppress(DiagnosticError):
                remaining = _remaining((await prover.after(files, only=own))[own], change, drifted)
            failed = [
                left for each, left in zip(drifted, options, strict=True) if each in remaining
            ]
            if not any(failed):
                derived = [each for each in derived if each not in remaining]
                break
            for left in filter(None, failed):
                del left[0]
        files = edits()
        await prover.include(scope.concerned(files))
        after = await prover.after(files)
        remaining = _remaining(after[own], change, drifted)
        refuse_mismatches(
            {own: [f"{instance}.{path_text(d.path)}: still changes" for d in remaining]}
        )
        for each in [] if ignores else ignored():
            why = (
                "is secret, and is never written"
                if each in secret
                else "is not set by a literal value"
            )
            scope.notes.append(f"{path_text(each.address)} {why}, so ignore_changes is offered.")
        proofs = [
            RootProof(name, before, after[name], _others(before, after[name], change, name == own))
            for name, before in prover.before.items()
        ]
        return scope.refactoring(f"Keep the drift of {instance}", editor, files, proofs)


def _drift(plan: Plan, target: Target, path: Path) -> tuple[Change, list[Difference]]:
    """A named attribute is kept even if the state has recorded its drift already."""
    changes = [
        c for c in plan.changes if target.contains(c.address.instance) and not c.address.deposed
    ]
    if not changes:
        hint = did_you_mean(str(target), (str(each.address) for each in plan.changes))
        raise error("Not in the plan", f"The plan has nothing at {target}.{hint}")
    drift = {each.address: each for each in plan.drift}
    found = []
    for change in changes:
        outside = drift.get(change.address)
        if outside and outside.action is Action.DELETE and len(changes) == 1:
            detail = f"{change.address} has been deleted. To leave it so, remove its block."
            raise error("No drift to keep", detail)
        paths = [path] if path else [each.path for each in differences(outside)] if outside else []
        is_undone = change.action is Action.UPDATE or change.action.replaces
        kept = [
            d for d in (differences(change) if is_undone else ()) if any(map(d.overlaps, paths))
        ]
        found += [(change, kept)] if kept else []
    if not found:
        raise error(
            "No drift to keep",
            f"The plan undoes no drift of {target}. If the state has recorded that change "
            "already, name the attribute too, as in ADDRESS.tags.",
        )
    if len(found) > 1:
        names = ", ".join(str(change.address) for change, _ in found)
        raise error("Several objects have drifted", f"Name one of them: {names}.")
    return found[0]


def _is_secret(difference: Difference, secrets: Secrets) -> bool:
    values: list[Value] = [
        each for each in (difference.real, difference.wanted) if each is not None
    ]
    texts = (leaf for value in values for leaf in leaves(value) if isinstance(leaf, str))
    is_marked = any(flags_of(value) & MARKS for value in values)
    return is_marked or any(map(secrets.holds, (*texts, path_text(difference.path))))


def _given(scope: RefactorScope, root: str, editor: Editor) -> dict[str, Expression | None]:
    """Finds what sets each of the root's variables in the end, with None for what is no file."""
    settings = scope.settings(root)
    prefixed = (name.removeprefix("TF_VAR_") for name in settings.environ if name[:7] == "TF_VAR_")
    given: dict[str, Expression | None] = dict.fromkeys((*settings.answers, *prefixed))
    for flag in scope.variable_flags(root):
        if not flag.is_file:
            given[flag.name] = None
        elif (path := settings.folder / flag.text).is_file():
            arguments = editor.file(path, holds_values=True).top.arguments
            given |= {name: argument.expression for name, argument in arguments.items()}
    return given


def _remaining(plan: Plan, change: Change, drifted: list[Difference]) -> list[Difference]:
    now = changes_of(plan).get(change.address)
    if now is None or now.action is Action.DELETE:
        return drifted
    left = differences(now)
    return [each for each in drifted if any(each.overlaps(other.path) for other in left)]


def _others(before: Plan, after: Plan, change: Change, is_own: bool) -> tuple[Change, ...]:
    """Lists the changes that are new. One that has only become known is not."""
    earlier = changes_of(before)

    def is_new(address: ObjectAddress, now: Change) -> bool:
        was = earlier.get(address)
        return now.action is not Action.NO_OP and not is_alike(was, now)

    changes = changes_of(after).items()
    return tuple(c for at, c in changes if is_new(at, c) and not (is_own and at == change.address))
