"""Checks how provider configurations are declared, passed to modules and used."""

from collections.abc import Iterator

from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import Mode
from iac_core.config.blocks import ModuleCall, ProviderReference, Repetition
from iac_core.config.tree import ModuleNode
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.hcl.analysis import free_traversals


def check_declarations(node: ModuleNode, diagnostics: Diagnostics) -> None:
    _check_names(node, diagnostics)
    if not (node.parent and node.call):
        return
    _check_own_blocks(node, node.call, diagnostics)
    for inner, outer in node.call.providers or ():
        _check_passed(node, node.parent, inner, outer, diagnostics)
    for wanted in _not_passed(node):
        diagnostics.error(
            "Missing required provider configuration",
            f"{node} expects {wanted}. Add it to the call: providers = {{ {wanted} = ... }}.",
            node.call.range,
        )


def check_bindings(node: ModuleNode, root: ModuleNode | None, diagnostics: Diagnostics) -> None:
    """Checks the providers that a module uses. Given the `root`, its aliases need blocks too."""
    uses = [(node, r.provider, r.repetition, r.name.mode) for r in node.module.resources.values()]
    uses += [(node, i.provider, None, Mode.MANAGED) for i in node.module.imports if i.provider]
    if node.parent and node.call:
        for _, outer in node.call.providers or ():
            _check_passable(node.parent, outer, diagnostics)
            uses.append((node.parent, outer, node.call.repetition, Mode.MANAGED))
    reported = {str(wanted) for wanted in _not_passed(node)}
    for user, reference, repetition, mode in uses:
        if reported and user is node and str(reference) in reported:
            continue
        try:
            address = user.binding(reference).address
        except DiagnosticError as failure:
            diagnostics.extend(failure.diagnostics)
            continue
        if reference.key and mode is Mode.MANAGED:
            _check_outlives(user, reference, repetition, diagnostics)
        from_caller = address.alias and not address.path
        if from_caller and root and (address.source, address.alias) not in root.provider_blocks:
            diagnostics.error(
                "Provider configuration not present",
                f"{reference} needs {address}, which the root module expects from a caller. To "
                "run the module by itself, add a provider block with that alias.",
                reference.range,
            )


def _check_passable(node: ModuleNode, outer: ProviderReference, diagnostics: Diagnostics) -> None:
    """OpenTofu cannot pass on a default configuration that is only implied or inherited."""
    key = node.provider_source(outer.name), outer.alias
    if outer.alias or key in node.provider_blocks or key in node.passed:
        return
    if node.parent:
        remedy = f"Add providers = {{ {outer} = {outer} }} to the call of {node}."
    elif key[0] not in map(node.provider_source, node.module.required_providers):
        remedy = "Add it to required_providers, or add a provider block."
    else:
        return
    diagnostics.error(
        "Provider configuration not present",
        f"There is no provider {outer} in {node} to pass on. {remedy}",
        outer.range,
    )


def _check_names(node: ModuleNode, diagnostics: Diagnostics) -> None:
    names: dict[ProviderSource, str] = {}
    for name, required in node.module.required_providers.items():
        source = node.provider_source(name)
        if names.setdefault(source, name) != name:
            diagnostics.warning(
                "Duplicate required provider",
                f'"{names[source]}" and "{name}" are both {source}. Keep one of them.',
                required.range,
            )
    for block in node.module.providers.values():
        kept = node.provider_blocks.get((node.provider_source(block.name), block.alias), block)
        if kept is not block:
            diagnostics.error(
                "Duplicate provider block",
                f'"{block.name}" and "{kept.name}", at {kept.range}, are the same provider. '
                "Give one of the blocks an alias.",
                block.range,
            )


def _check_own_blocks(node: ModuleNode, call: ModuleCall, diagnostics: Diagnostics) -> None:
    for block in node.module.providers.values():
        if block.is_empty and not block.constraints:
            diagnostics.warning(
                "Redundant empty provider block",
                "A module says which providers it takes in required_providers, with "
                "configuration_aliases for aliases. Remove this block.",
                block.range,
            )
            continue
        if outer := node.passed.get((node.provider_source(block.name), block.alias)):
            diagnostics.error(
                "Cannot override provider configuration",
                f"{node} configures this provider itself, at {block.range}.",
                outer.range,
            )
        if restricting := _restricting_call(node):
            diagnostics.error(
                "Module with its own provider configuration",
                f"{node} has a provider block at {block.range}, so no call that leads to it may "
                "have count, for_each, enabled or depends_on. Move the block to the root module "
                "and pass it in.",
                restricting.range,
            )


def _restricting_call(node: ModuleNode) -> ModuleCall | None:
    while node.parent and node.call:
        if node.call.repetition or node.call.depends_on:
            return node.call
        node = node.parent
    return None


def _not_passed(node: ModuleNode) -> Iterator[ProviderReference]:
    """Returns the `configuration_aliases` that the module's call leaves out."""
    for name, required in node.module.required_providers.items():
        for alias in required.aliases if node.parent else ():
            key = node.provider_source(name), alias
            block = node.provider_blocks.get(key)
            if key not in node.passed and (block is None or block.is_empty):
                yield ProviderReference(name, required.range, alias)


def _check_passed(
    node: ModuleNode,
    parent: ModuleNode,
    inner: ProviderReference,
    outer: ProviderReference,
    diagnostics: Diagnostics,
) -> None:
    expected, given = node.provider_source(inner.name), parent.provider_source(outer.name)
    if expected != given:
        diagnostics.error(
            "Provider type mismatch",
            f"{outer} is {given} in {parent}, but {inner} is {expected} in {node}. Give both the "
            "same source in required_providers.",
            outer.range,
        )
        return
    required = node.module.required_providers.get(inner.name)
    declared = required is not None and (not inner.alias or inner.alias in required.aliases)
    if declared or (inner.name, inner.alias) in node.module.providers:
        return
    report = diagnostics.warning if expected.namespace == "hashicorp" else diagnostics.error
    where = "configuration_aliases" if inner.alias else "required_providers"
    report(
        "Reference to undefined provider",
        f"{node} does not declare {inner}. Add it to that module's {where}.",
        inner.range,
    )


def _check_outlives(
    node: ModuleNode,
    reference: ProviderReference,
    repetition: Repetition | None,
    diagnostics: Diagnostics,
) -> None:
    block = node.module.providers.get((reference.name, reference.alias))
    if not (block and block.for_each and repetition and repetition.kind == "for_each"):
        return
    written = repetition.expression.range.text.split()
    if written == block.for_each.range.text.split() and free_traversals(block.for_each):
        diagnostics.warning(
            "Provider has the same for_each as what it manages",
            f"Removing a key would remove the instance of {reference} that is needed to destroy "
            "that key's objects. Give the provider a collection that can keep the key for one "
            "more apply.",
            repetition.expression.range,
        )
