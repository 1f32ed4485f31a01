"""Writes the `provider_config` of a plan's JSON, and the key in it that each resource points to."""

from collections.abc import Iterable

from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import path_prefix
from iac_core.config.meta_arguments import implied_provider
from iac_core.config.tree import ModuleNode
from iac_core.config.versions import Constraints
from iac_core.plans.json.expressions import body_json
from iac_core.plans.json.shapes import Json, Schemas, present


class ProviderTable:
    """A module's entry gives way to that of its caller, if the caller names the provider too."""

    def __init__(self, modules: Iterable[ModuleNode], schemas: Schemas | None) -> None:
        self._schemas = schemas
        self._own: dict[str, Json] = {}
        self._inherited: dict[str, str] = {}
        for node in modules:
            self._add(node)

    def entries(self) -> Json:
        return dict(sorted(self._own.items()))

    def key(self, node: ModuleNode, name: str) -> str:
        key = f"{node}:{name}" if node.parent else name
        return self._inherited.get(key, key)

    def _add(self, node: ModuleNode) -> None:
        module = node.module
        for inner, outer in (node.call and node.call.providers) or ():
            self._name(node, str(inner), str(outer))
        for block in module.providers.values():
            name = f"{block.name}.{block.alias}" if block.alias else block.name
            source = node.provider_source(block.name)
            self._inherited.pop(f"{node}:{name}", None)
            self._own[self.key(node, name)] = _entry(node, block.name, source) | present(
                alias=block.alias,
                expressions=self._schemas and body_json(block.body, self._schemas(source).provider),
            )
        for name, required in module.required_providers.items():
            for alias in filter(None, required.aliases):
                self._name(node, f"{name}.{alias}", "")
            self._name(node, name, name)
        names = [*module.required_providers, *(block.name for block in module.providers.values())]
        names += [resource.provider.name for resource in module.resources.values()]
        names += [
            (i.provider or implied_provider(i.resource.type, i.range)).name for i in module.imports
        ]
        for source in map(node.provider_source, dict.fromkeys(names)):
            self._name(node, source.type, source.type, source)

    def _name(
        self, node: ModuleNode, name: str, in_caller: str, source: ProviderSource | None = None
    ) -> None:
        key = self.key(node, name)
        if key in self._own:
            return
        local_name = name.partition(".")[0]
        entry = _entry(node, local_name, source or node.provider_source(local_name))
        above = self.key(node.parent, in_caller) if node.parent else ""
        if self._own.get(above, {}).get("full_name") == entry["full_name"]:
            self._inherited[key] = above
        else:
            self._own[key] = entry


def _entry(node: ModuleNode, name: str, source: ProviderSource) -> Json:
    return present(
        name=name,
        full_name=str(source),
        version_constraint=str(_constraints(node, source)),
        module_address=path_prefix(node.path)[:-1],
    )


def _constraints(node: ModuleNode, source: ProviderSource) -> Constraints:
    wanted = [(each.name, each.constraints) for each in node.module.required_providers.values()]
    wanted += [(each.name, each.constraints) for each in node.module.providers.values()]
    own = (constraints for name, constraints in wanted if node.provider_source(name) == source)
    return Constraints(frozenset(term for constraints in own for term in constraints.terms))
