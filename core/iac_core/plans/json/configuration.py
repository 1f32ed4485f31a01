"""Writes the `configuration` part of a plan's JSON."""

from iac_core.addresses.resources import Mode
from iac_core.config.blocks import ModuleCall, Output, Repetition, Resource, Variable
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.hcl.nodes import Expression
from iac_core.plans.json.expressions import body_json, depends_on_json, expression_json
from iac_core.plans.json.providers import ProviderTable
from iac_core.plans.json.shapes import Json, Schemas, present, resource_schema
from iac_core.provisioners.table import provisioner_for
from iac_core.values.json_codec import to_plain
from iac_core.values.type_json import type_to_json
from iac_core.values.types import DYNAMIC


def configuration_json(configuration: Configuration, schemas: Schemas) -> Json:
    providers = ProviderTable(configuration.modules.values(), schemas)
    root = _module(configuration.root, providers, schemas)
    return {**present(provider_config=providers.entries()), "root_module": root}


def single_module_json(node: ModuleNode) -> Json:
    """Describes a module without its providers' schemas or its children, so with no expressions."""
    module, providers = node.module, ProviderTable([node], None)
    root = present(
        outputs={name: _output(output, {}) for name, output in sorted(module.outputs.items())},
        resources=[
            _resource_header(node, resource, providers)
            | present(
                provisioners=[{"type": each.type} for each in resource.provisioners],
                depends_on=depends_on_json(resource.depends_on),
            )
            for resource in _resources(node)
        ],
        module_calls={
            name: present(source=_constant(call.source)) | _call_footer(call)
            for name, call in sorted(module.calls.items())
        },
        variables={name: _variable(block) for name, block in sorted(module.variables.items())},
        actions=_actions(node, providers),
    )
    return {**present(provider_config=providers.entries()), "root_module": root}


def _resources(node: ModuleNode) -> list[Resource]:
    modes = list(Mode)
    resources = (r for r in node.module.resources.values() if r.name.mode is not Mode.ACTION)
    return sorted(resources, key=lambda each: (modes.index(each.name.mode), str(each.name)))


def _constant(expression: Expression | None) -> object:
    return expression and expression_json(expression).get("constant_value")


def _module(node: ModuleNode, providers: ProviderTable, schemas: Schemas) -> Json:
    module = node.module
    return present(
        outputs={
            name: _output(output, {"expression": expression_json(output.expression)})
            for name, output in sorted(module.outputs.items())
        },
        resources=[_resource(node, each, providers, schemas) for each in _resources(node)],
        module_calls={
            name: _call(node, name, providers, schemas) for name in sorted(node.children)
        },
        variables={name: _variable(block) for name, block in sorted(module.variables.items())},
        actions=_actions(node, providers),
    )


def _actions(node: ModuleNode, providers: ProviderTable) -> list[Json]:
    """Describes the action blocks. As in Terraform, their arguments are left out."""
    actions = (each for each in node.module.resources.values() if each.name.mode is Mode.ACTION)
    return [
        {
            key: item
            for key, item in _resource_header(node, each, providers).items()
            if key != "mode"
        }
        | _repetition(each.repetition)
        for each in sorted(actions, key=lambda each: str(each.name))
    ]


def _repetition(repetition: Repetition | None) -> Json:
    if repetition is None or repetition.kind == "enabled":
        return {}
    return present(**{f"{repetition.kind}_expression": expression_json(repetition.expression)})


def _resource_header(node: ModuleNode, resource: Resource, providers: ProviderTable) -> Json:
    name = resource.name
    return present(
        address=str(name),
        mode=name.mode.value,
        type=name.type,
        name=name.name,
        provider_config_key=providers.key(node, str(resource.provider)),
    )


def _resource(
    node: ModuleNode, resource: Resource, providers: ProviderTable, schemas: Schemas
) -> Json:
    name = resource.name
    schema = resource_schema(schemas, node.provider_source(resource.provider.name), name)
    return _resource_header(node, resource, providers) | present(
        provisioners=[
            present(
                type=provisioner.type,
                expressions=body_json(provisioner.body, provisioner_for(provisioner).SCHEMA),
            )
            for provisioner in resource.provisioners
        ],
        expressions=body_json(resource.body, schema.block),
        schema_version=schema.version,
        **_repetition(resource.repetition),
        depends_on=depends_on_json(resource.depends_on),
    )


def _call(parent: ModuleNode, name: str, providers: ProviderTable, schemas: Schemas) -> Json:
    call, node = parent.module.calls[name], parent.children[name]
    arguments = sorted(call.arguments.items())
    return {
        **present(
            source=node.source,
            expressions={key: expression_json(argument.expression) for key, argument in arguments},
            **_repetition(call.repetition),
        ),
        "module": _module(node, providers, schemas),
        **_call_footer(call),
    }


def _call_footer(call: ModuleCall) -> Json:
    return present(
        version_constraint=_constant(call.version), depends_on=depends_on_json(call.depends_on)
    )


def _output(output: Output, expression: Json) -> Json:
    flags = present(
        sensitive=output.sensitive, ephemeral=output.ephemeral, deprecated=output.deprecated
    )
    return {
        **flags,
        **expression,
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
