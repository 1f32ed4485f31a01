"""Decodes `replace_triggered_by`."""

from iac_core.addresses.references import reference
from iac_core.config.block_reader import BlockReader
from iac_core.config.blocks import Trigger
from iac_core.config.meta_arguments import chain_of, items_of, take_key
from iac_core.diagnostics import collecting, error
from iac_core.hcl.analysis import as_native, free_traversals
from iac_core.hcl.nodes import Expression, Literal
from iac_core.values.paths import Index

_KEYS = (["count", "index"], ["each", "key"])


def triggers(lifecycle: BlockReader) -> tuple[Trigger, ...]:
    lifecycle.keep_original("replace_triggered_by")
    found = []
    for item in lifecycle.get("replace_triggered_by", items_of, list[Expression]()):
        with collecting(lifecycle.diagnostics):
            found.append(_trigger(as_native(item)))
    return tuple(found)


def _trigger(expression: Expression) -> Trigger:
    chain = chain_of(expression)
    named = [reference(t) for t in free_traversals(expression) if chain_of(t) not in _KEYS]
    computed = [step for step in chain if not isinstance(step, str | Literal)]
    plain_keys = all(chain_of(key) in _KEYS for key in computed)
    if not (chain and plain_keys and len(named) == 1 and named[0].resource):
        raise error(
            "Invalid replace_triggered_by entry",
            "Name one resource of this module, or an instance or attribute of it, with no keys "
            "but constants, count.index and each.key. To follow any other value, put it in the "
            "input of a terraform_data resource and name that.",
            expression.range,
        )
    del chain[: named[0].used + 1]
    key = take_key(chain)
    path: list[str | Index] = []
    while chain and isinstance(step := chain[0], str | Literal):
        path.append(step if isinstance(step, str) else Index(step.value))
        del chain[0]
    return Trigger(expression.range, named[0].resource, key, tuple(path), tuple(chain))
