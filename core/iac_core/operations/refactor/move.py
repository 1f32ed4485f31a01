"""`refactor move`: takes a resource or a module call to another root, with its objects."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.parsing import parse_target
from iac_core.addresses.resources import Target
from iac_core.config.module_limits import is_local
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics, did_you_mean, error
from iac_core.encryption.cipher import is_sealed as is_encrypted
from iac_core.operations.context import OperationContext
from iac_core.operations.refactor.installed_modules import installed_for_now
from iac_core.operations.refactor.model import (
    ModuleCopy,
    Refactoring,
    RootProof,
    StatePlace,
    Transfer,
)
from iac_core.operations.refactor.proof import (
    Prover,
    changes_of,
    managed,
    mismatches,
    output_mismatches,
    refuse_mismatches,
)
from iac_core.operations.refactor.rename import test_files
from iac_core.operations.refactor.scope import (
    RefactorRuntime,
    RefactorScope,
    opened,
    top_for,
    with_root,
)
from iac_core.refactoring.relocation import Relocation, source_from
from iac_core.refactoring.source.editor import Editor, FileEdit, configuration_names
from iac_core.refactoring.subjects import parse_subject
from iac_core.repository.rules import rules_of
from iac_core.state.model import State
from iac_core.state.transfer import copy_objects, drop_objects, objects_of


async def move(
    runtime: RefactorRuntime, address: str, root: str, only: Sequence[str]
) -> Refactoring:
    subject = parse_subject(address)
    if subject.module or not subject.has_objects:
        raise error(
            "Cannot move",
            f"{subject} is no resource or module call of this root's own files. What a module "
            "holds moves with the module's call, and a data source with what uses it.",
        )
    folder = (runtime.settings.folder / root).resolve()
    named = [folder] if folder.is_dir() else []
    async with opened(runtime, lambda own: top_for(own, named)) as scope:
        source, destination = scope.require_root(), _destination(scope, root, folder)
        prover, editor = Prover(scope, only), scope.editor()
        await prover.include([source, destination], required=True)
        ours, theirs = [
            await scope.configuration(n, prover.before[n]) for n in (source, destination)
        ]
        to = scope.repository.roots[destination].folder
        given = await scope.context().perform(source, _given_variables)
        relocation = Relocation(editor, scope.folder, to, given)
        relocation.move(subject, test_files(scope, editor, scope.folder))
        _check_destination(parse_target(address), ours, theirs, destination)
        if names := ", ".join(map(str, relocation.copied)):
            scope.notes.append(f"Copied too, and left here for whatever else uses them: {names}.")
        if names := ", ".join(map(str, relocation.shared)):
            scope.notes.append(f"There it uses what {destination} declares already: {names}.")
        title = f"Move {subject} to {destination}"
        return await proved_move(
            scope, prover, title, editor, editor.edits(), str(subject), source, destination
        )


async def _given_variables(context: OperationContext) -> set[str]:
    variables, inputs = context.root_module().module.variables, context.sources.inputs
    return {name for name, each in variables.items() if inputs.given(each) is not None}


def _destination(scope: RefactorScope, text: str, folder: Path) -> str:
    roots = scope.repository.roots
    there = [name for name, root in roots.items() if root.folder == folder]
    if not there and text in roots:
        there = [text]
    elif not there and folder.is_dir() and configuration_names(folder):
        if any(folder in root.modules for root in roots.values()):
            raise error("Cannot move", f"{text} is a module that a root calls, and has no state.")
        scope.repository, root = with_root(scope.repository, folder, "default")
        there = [root.name]
    if len(there) != 1:
        hint = f" Name one of {', '.join(there)}." if there else did_you_mean(text, roots)
        raise error("No such root", f"{text} is not one root's name or directory.{hint}")
    if scope.repository.roots[there[0]].folder == scope.folder:
        raise error("Cannot move", f"{text} is the directory that the block is in already.")
    return there[0]


def _check_destination(
    target: Target, ours: Configuration, theirs: Configuration, name: str
) -> None:
    """A provider block says where to act and as whom, so only the user may write one."""
    diagnostics, call = Diagnostics(), target.module.path
    nodes = [node for path, node in ours.modules.items() if call and path[:1] == call]
    resources = [(node, each) for node in nodes for each in node.module.resources.values()]
    if target.resource:
        resources = [(ours.root, ours.root.module.resources[target.resource])]
    for node, resource in resources:
        provider = node.binding(resource.provider).address
        block = None if provider.path else ours.provider_blocks.get(provider)
        if provider.source not in theirs.requirements and not provider.source.is_built_in:
            detail = (
                f"{name} lacks {provider.source}. Add it to required_providers, and run init there."
            )
            diagnostics.error(
                "A provider is missing", detail, ours.requirements[provider.source].range
            )
        elif block and not block.is_empty and provider not in theirs.provider_blocks:
            label = ".".join(filter(None, (block.name, block.alias)))
            detail = f"{name} has no provider block for {label}. Write one there, like this one."
            diagnostics.error("A provider is missing", detail, block.range)
    diagnostics.raise_errors()


async def proved_move(
    scope: RefactorScope,
    prover: Prover,
    title: str,
    editor: Editor,
    files: tuple[FileEdit, ...],
    address: str,
    source: str,
    destination: str,
) -> Refactoring:
    """Raises unless the two roots together plan what they planned before."""
    target, roots = parse_target(address), scope.repository.roots
    await prover.include([source, destination], required=True)
    await prover.include(scope.concerned(files))
    before = prover.before
    for change in before[source].changes:
        if change.moved_from and any(
            map(target.contains, (change.moved_from, change.address.instance))
        ):
            detail = (
                f"{change.moved_from} has yet to become {change.address}. Apply {source} first."
            )
            raise error("Cannot move", detail)
    sides = [await _side(scope, name, target) for name in (source, destination)]
    (ours, is_sealed, from_place), (theirs, is_sealed_there, to_place) = sides
    if is_sealed and not is_sealed_there:
        raise error("Cannot move", f"{source} encrypts its state, and {destination} does not.")
    if objects_of(theirs, target):
        raise error("Cannot move", f"The state of {destination} has {target} already.")
    copy_objects(ours, theirs, target)
    drop_objects(ours, target)
    copies: tuple[ModuleCopy, ...] = ()
    if target.resource is None:
        key, here, there = target.module.path[0], roots[source].folder, roots[destination].folder
        text = (await scope.configuration(source, before[source])).root.children[key].source
        text = source_from(there, here, text) if is_local(text) else ""
        data, new_data = scope.data_dir(source), scope.data_dir(destination)
        copies = (ModuleCopy(here, data, key, there, new_data, key, text),)
    with installed_for_now(copies):
        after = await prover.after(files, {source: ours, destination: theirs})
    expected = {name: managed(changes_of(plan)) for name, plan in before.items()}
    for at in [at for at in expected[source] if target.contains(at.instance)]:
        expected[destination][at] = expected[source].pop(at)
    refuse_mismatches(
        {
            name: [
                *mismatches(expected[name], managed(changes_of(plan))),
                *output_mismatches(before[name], plan),
            ]
            for name, plan in after.items()
        }
    )
    scope.notes.append(
        f"Commit both directories before anyone else runs there: with the old code, {destination} "
        f"would destroy {target}, and {source} would create it again."
    )
    proofs = [RootProof(name, before[name], plan) for name, plan in after.items()]
    result = scope.refactoring(title, editor, files, proofs)
    transfer = Transfer(address, from_place, to_place)
    protected = tuple(at.root for at in (from_place, to_place) if _is_protected(scope, at))
    return replace(result, transfer=transfer, protected=protected, module_copies=copies)


def _is_protected(scope: RefactorScope, place: StatePlace) -> bool:
    return rules_of(scope.repository.roots[place.root].folder, place.workspace, None).protected


async def _side(scope: RefactorScope, name: str, target: Target) -> tuple[State, bool, StatePlace]:
    """Reads a root's state and whether it is encrypted, and checks its other workspaces."""

    async def read(context: OperationContext) -> tuple[State, bool, StatePlace]:
        root, workspace = context.root_module(), context.sources.workspace
        backend = await context.backend(root)
        manager = backend.state_manager(workspace)
        state = await context.read_state(manager)
        for other in await context.reading(backend.workspaces):
            if other == workspace:
                continue
            if objects_of(await context.reading(backend.state_manager(other).read), target):
                raise error(
                    "Cannot move",
                    f'The workspace "{other}" of {name} has {target} too, and would destroy it '
                    "once the code has gone.",
                )
            scope.notes.append(
                f'The workspace "{other}" of {name} shares the code, and was not checked.'
            )
        folder = os.path.relpath(scope.repository.roots[name].folder, scope.repository.top)
        is_sealed = is_encrypted(await context.reading(lambda: manager.cipher.seal(b"{}", {})))
        return state, is_sealed, StatePlace(name, folder, workspace, state.lineage, state.serial)

    return await scope.context().perform(name, read)
