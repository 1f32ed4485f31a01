"""Adds `moved` blocks to the module in which a rename happened."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.resources import ModuleAddress, Target
from iac_core.config.module import Module
from iac_core.config.module_limits import is_local
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.diagnostics import error
from iac_core.hcl.analysis import as_native, free_traversals
from iac_core.hcl.nodes import Expression
from iac_core.hcl.write.blocks import BlockCode, blocks_text
from iac_core.refactoring.move_statements import last_key
from iac_core.refactoring.source.editor import Editor
from iac_core.refactoring.source.layout import remove_block
from iac_core.refactoring.source.outline import Section
from iac_core.refactoring.source.uses import names_in


def add_moves(editor: Editor, folder: Path, moves: Iterable[tuple[str, str]]) -> None:
    """Adds the blocks to `moved.tf`. One that leads back to an earlier name replaces that move."""
    files = editor.module(folder)
    earlier = {
        _end(block, "from"): (file.top, block)
        for file in files
        for block in file.top.of_type("moved")
    }
    blocks = []
    for old, new in moves:
        if new in earlier:
            at, seen = new, set()
            while at in earlier and at not in seen:
                seen.add(at)
                at = _end(earlier[at][1], "to")
            if at != old:
                raise error(
                    "The name is taken",
                    f"This block still moves {new} to {at}, and would take {old} there too. Remove "
                    "it once every state has been applied, or choose another name.",
                    earlier[new][1].header,
                )
            remove_block(editor, *earlier[new])
        blocks.append(BlockCode("moved", (), {"from": old, "to": new}))
    newline = files[0].newline if files else "\n"
    editor.append(editor.file_for(folder, "moved"), blocks_text(blocks), newline)


def _end(block: Section, name: str) -> str:
    written = block.expression(name)
    return "".join(as_native(written).range.text.split()) if written else ""


def in_own_module(
    configuration: Configuration, old: Target, new: Target
) -> tuple[ModuleNode, Target, Target]:
    """Returns the deepest module of the user's own that holds both ends, and the ends from there.

    A change of keys stays in the root if the callers choose the keys, since each has its own.
    """
    node, depth = configuration.root, 0
    room = min(len(end.module.steps) - (end.resource is None) for end in (old, new))
    while depth < room and old.module.steps[depth] == new.module.steps[depth]:
        child = node.children.get(old.module.steps[depth][0])
        if child is None or not is_local(child.source):
            break
        node, depth = child, depth + 1
    old_keys, new_keys = (_keys(end, depth) for end in (old, new))
    if old_keys != new_keys and _has_callers_keys(configuration, new):
        node, depth = configuration.root, 0
    ends = (replace(end, module=ModuleAddress(end.module.steps[depth:])) for end in (old, new))
    return node, next(ends), next(ends)


def _keys(end: Target, depth: int) -> list[object]:
    return [*(key for _, key in end.module.steps[depth:] if key is not None), last_key(end)]


def _has_callers_keys(configuration: Configuration, end: Target) -> bool:
    node = configuration.modules.get(end.module.path)
    if node is None:
        return False
    resource = node.module.resources.get(end.resource) if end.resource else None
    written = [(node.module, resource.repetition)] if resource else []
    if node.parent and node.call:
        written.append((node.parent.module, node.call.repetition))
    return any(
        _reads_variable(module, repetition.expression, set())
        for module, repetition in written
        if repetition and repetition.kind == "for_each"
    )


def _reads_variable(module: Module, expression: Expression, seen: set[str]) -> bool:
    for traversal in free_traversals(expression):
        root, name, *_ = [*(name for name, _ in names_in(traversal)), "", ""]
        if root == "var":
            return True
        if root == "local" and name in module.locals and name not in seen:
            seen.add(name)
            if _reads_variable(module, module.locals[name].expression, seen):
                return True
    return False
