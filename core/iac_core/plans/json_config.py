"""The `configuration` part of a plan's JSON."""

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import Mode, path_prefix
from iac_core.config.blocks import Output, Repetition, Resource, Variable
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.plans.json_expressions import body_json, depends_on_json, expression_json
from iac_core.plans.json_shapes import Json, Schemas, present, resource_schema
from iac_core.providers.local_exec import SCHEMA as LOCAL_EXEC
from iac_core.values.json_codec import to_plain
from iac_core.values.type_json import type_to_json
from iac_core.values.types import DYNAMIC


def configuration_json(configuration: Configuration, schemas: Schemas) -> Json:
    providers = _providers(configuration, schemas)
    root = _module(configuration.root, schemas)
    return {**present(provider_config=dict(sorted(providers.items()))), "root_module": root}


def _providers(configuration: Configuration, schemas: Schemas) -> Json:
    """The configurations that have a block, and the default ones that resources imply."""
    blocks = configuration.provider_blocks
    used = {
        node.binding(resource.provider).address
        for node in configuration.modules.values()
        for resource in node.module.resources.values()
    }
    providers: Json = {}
    for address in used | blocks.keys():
        block, required = blocks.get(address), configuration.requirements.get(address.source)
        providers[_provider_key(configuration.root, address)] = present(
            name=_local_name(configuration.root, address),
            full_name=str(address.source),
            alias=address.alias,
            version_constraint=required and str(required.constraints),
            module_address=path_prefix(address.path)[:-1],
            expressions=block and body_json(block.body, schemas(address.source).provider),
        )
    return providers


def _local_name(root: ModuleNode, address: ProviderAddress) -> str:
    node = root
    for call in address.path:
        node = node.children[call]
    names = [name for name, alias in node.module.providers if alias == address.alias]
    names += [resource.provider.name for resource in node.module.resources.values()]
    matching = (name for name in names if node.provider_source(name) == address.source)
    return next(matching, address.source.type)


def _provider_key(root: ModuleNode, address: ProviderAddress) -> str:
    module = f"{path_prefix(address.path)[:-1]}:" if address.path else ""
    return module + _local_name(root, address) + (f".{address.alias}" if address.alias else "")


def _module(node: ModuleNode, schemas: Schemas) -> Json:
    module, modes = node.module, list(Mode)
    names = sorted(module.resources, key=lambda name: (modes.index(name.mode), str(name)))
    return present(
        outputs={name: _output(output) for name, output in sorted(module.outputs.items())},
        resources=[_resource(node, module.resources[name], schemas) for name in names],
        module_calls={name: _call(node, name, schemas) for name in sorted(node.children)},
        variables={name: _variable(block) for name, block in sorted(module.variables.items())},
    )


def _repetition(repetition: Repetition | None) -> Json:
    if repetition is None or repetition.kind == "enabled":
        return {}
    return present(**{f"{repetition.kind}_expression": expression_json(repetition.expression)})


def _resource(node: ModuleNode, resource: Resource, schemas: Schemas) -> Json:
    name, provider = resource.name, node.binding(resource.provider).address
    schema = resource_schema(schemas, provider.source, name)
    root = node
    while root.parent is not None:
        root = root.parent
    return present(
        address=str(name),
        mode=name.mode.value,
        type=name.type,
        name=name.name,
        provider_config_key=_provider_key(root, provider),
        provisioners=[
            present(type=provisioner.type, expressions=body_json(provisioner.body, LOCAL_EXEC))
            for provisioner in resource.provisioners
        ],
        expressions=body_json(resource.body, schema.block),
        schema_version=schema.version,
        **_repetition(resource.repetition),
        depends_on=depends_on_json(resource.depends_on),
    )


def _call(parent: ModuleNode, name: str, schemas: Schemas) -> Json:
    call, node = parent.module.calls[name], parent.children[name]
    arguments = sorted(call.arguments.items())
    return {
        **present(
            source=node.source,
            expressions={key: expression_json(argument.expression) for key, argument in arguments},
            **_repetition(call.repetition),
        ),
        "module": _module(node, schemas),
        **present(
            version_constraint=call.version and expression_json(call.version).get("constant_value"),
            depends_on=depends_on_json(call.depends_on),
        ),
    }


def _output(output: Output) -> Json:
    flags = present(
        sensitive=output.sensitive, ephemeral=output.ephemeral, deprecated=output.deprecated
    )
    return {
        **flags,
        "expression": expression_json(output.expression),
        **present(depends_on=depends_on_json(output.depends_on), description=output.description),
    }


def _variable(variable: Variable) -> Json:
    type = variable.constraint.type
    fields = present(type=type is not DYNAMIC and type_to_json(type))
    if variable.default is not None:
        fields["default"] = to_plain(variable.default)
    return fields | present(
        description=variable.description,
        required=variable.default is None,
        sensitive=variable.sensitive,
        ephemeral=variable.ephemeral,
        deprecated=variable.deprecated,
    )
