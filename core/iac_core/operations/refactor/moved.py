"""`refactor moved`: writes the `moved` blocks for renames that the user has made by hand."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.diagnostics import error
from iac_core.operations.refactor.model import Refactoring, RootProof
from iac_core.operations.refactor.proof import Prover, refuse_mismatches
from iac_core.operations.refactor.scope import RefactorRuntime, opened
from iac_core.plans.model import Plan
from iac_core.plans.rename_detection import Moves, likely_renames
from iac_core.refactoring.moved_blocks import fewest_moves
from iac_core.refactoring.moved_in_files import add_moves, in_own_module
from iac_core.refactoring.source.editor import Editor


async def moved(runtime: RefactorRuntime, only: Sequence[str]) -> Refactoring:
    """Goes on while the moves so far bring more renames to light. Each pair is tried once."""
    async with opened(runtime) as scope:
        own, prover = scope.require_root(), Prover(scope, only)
        await prover.include([own], required=True)
        first = prover.before[own]
        configuration = await scope.configuration(own, first)
        objects = first.prior_state.objects if first.prior_state else {}
        stored = {at.instance for at in objects if at.instance.resource.mode is Mode.MANAGED}

        def edited(moves: Moves) -> Editor:
            editor = scope.editor()
            blocks: dict[Path, dict[tuple[str, str], None]] = defaultdict(dict)
            for pair in fewest_moves(moves, stored, configuration):
                node, old, new = in_own_module(configuration, *pair)
                blocks[(scope.folder / node.module.folder).resolve()][str(old), str(new)] = None
            for folder, pairs in blocks.items():
                add_moves(editor, folder, pairs)
            return editor

        async def attempt(moves: Moves) -> tuple[Moves, Plan]:
            plan = (await prover.after(edited(moves).edits(), only=own))[own] if moves else first
            kept = {
                c.address.instance for c in plan.changes if c.moved_from and not c.action.destroys
            }
            return {old: new for old, new in moves.items() if new in kept}, plan

        kept, plan, asked = Moves(), first, Moves()
        while found := likely_renames(c for c in plan.changes if c.address.instance not in asked):
            asked |= found
            kept, plan = await attempt(asked)
        if not asked:
            raise error("No renames found", "The plan destroys nothing that it creates again.")
        # A move that fails may only have been waiting for a later one, so none is dropped till now.
        while kept != asked:
            asked = kept
            kept, plan = await attempt(asked)
        if not kept:
            detail = "Planned again with a moved block, the object is still replaced."
            raise error("No renames found", detail)
        editor = edited(kept)
        files = editor.edits()
        # Even if the blocks go in this root, the rename itself may be in a module that others call.
        nodes = (configuration.modules[new.module.path] for new in kept.values())
        homes = {(scope.folder / node.module.folder).resolve() for node in nodes}
        await prover.include(scope.concerned(files, homes))
        after = await prover.after(files) if len(prover.before) > 1 else {own: plan}
        refuse_mismatches({n: _newly_destroyed(prover.before[n], after[n]) for n in after})
        scope.notes += [
            f"{name} still destroys objects that it creates again. Run this there too."
            for name in after
            if name != own and likely_renames(after[name].changes)
        ]
        proofs = [RootProof(name, prover.before[name], after[name]) for name in after]
        title = f"Have {len(kept):,} object{'s' * (len(kept) > 1)} moved instead of destroyed"
        return scope.refactoring(title, editor, files, proofs)


def _destroyed(plan: Plan) -> set[ObjectAddress]:
    """Returns the addresses that the stored state has for them."""
    doomed = (change for change in plan.changes if change.action.destroys)
    return {ObjectAddress(c.moved_from or c.address.instance, c.address.deposed) for c in doomed}


def _newly_destroyed(before: Plan, after: Plan) -> list[str]:
    return sorted(f"{address}: destroyed" for address in _destroyed(after) - _destroyed(before))
