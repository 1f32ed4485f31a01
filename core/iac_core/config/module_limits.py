"""Limits the size and depth of the tree of modules."""

from iac_core.config.blocks import ModuleCall
from iac_core.config.tree import ModuleNode
from iac_core.diagnostics import Diagnostic, Severity, error
from iac_core.hcl.analysis import free_traversals

MAX_DEPTH = 50
MAX_MODULES = 20_000
"""The limit counts a module block once for each way that calls lead to it, and not per instance."""


class LimitExceeded(Exception):
    """This error ends all loading, since every other branch might run into the limit too."""

    def __init__(self, summary: str, detail: str, call: ModuleCall) -> None:
        super().__init__(summary)
        self.diagnostic = Diagnostic(Severity.ERROR, summary, detail, call.range)


def is_local(source: str) -> bool:
    return source.startswith(("./", "../", ".\\", "..\\"))


def check_limits(parent: ModuleNode, call: ModuleCall, loaded: int) -> None:
    if len(parent.path) >= MAX_DEPTH:
        raise LimitExceeded(
            "Modules nested too deeply",
            f"The limit is {MAX_DEPTH} levels. Look for recursion: a module that calls itself.",
            call,
        )
    if loaded > MAX_MODULES:
        raise LimitExceeded(
            "Too many modules",
            f"The limit is {MAX_MODULES:,} module calls, not counting instances. Look for "
            "recursion, or use count or for_each in place of repeated blocks.",
            call,
        )


def check_recursion(parent: ModuleNode, call: ModuleCall, source: str, folder: str) -> None:
    """Refuses a module that calls itself. A computed source may end, so the limits handle it."""
    loop: list[ModuleCall] = [call]
    node: ModuleNode | None = parent
    while node:
        same_package = node.source == source and not is_local(source) and not call.version
        if node.module.folder == folder or same_package:
            if any(free_traversals(each.source) for each in loop):
                return
            names = ".".join(f"module.{each.name}" for each in reversed(loop))
            raise error(
                "Module calls itself",
                f"Through {names}, {node} calls itself, and that recursion would never end. "
                "Neither count nor enabled can stop it, since modules are loaded first.",
                call.source.range,
            )
        loop += [node.call] if node.call else []
        node = node.parent
