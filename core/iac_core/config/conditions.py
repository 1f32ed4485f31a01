"""Decodes preconditions, postconditions, validations and assertions."""

from iac_core.addresses.references import Reference, reference
from iac_core.config.block_reader import BlockReader
from iac_core.config.blocks import Condition
from iac_core.diagnostics import collecting
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.body import BodySpec
from iac_core.hcl.nodes import Expression

_ARGUMENTS = frozenset({"condition", "error_message"})
_SPEC = BodySpec(_ARGUMENTS, _ARGUMENTS)


def references_in(expression: Expression) -> list[Reference]:
    return [reference(traversal) for traversal in free_traversals(expression)]


def conditions(owner: BlockReader, type: str) -> tuple[Condition, ...]:
    found = []
    for block in owner.blocks(type):
        with collecting(owner.diagnostics):
            parts = BlockReader([block], _SPEC, owner.diagnostics)
            test = parts.required("condition")
            if not free_traversals(test):
                owner.diagnostics.error(
                    f"Invalid {type} condition",
                    "The condition refers to nothing in the configuration, so it checks nothing.",
                    test.range,
                )
            found.append(Condition(test, parts.required("error_message"), block.header))
    return tuple(found)
