"""What the scripted provider says of itself."""

import json
import os

from iac_core.providers.plugin import wire_pb2 as wire

RESOURCES = ("scripted_thing", "scripted_other")
PART = "scripted_thing_part"
_SINGLE, _LIST = 1, 2


def _attribute(name, type="string", **flags):
    return wire.Attribute(name=name, type=json.dumps(type).encode(), **flags).SerializeToString()


def _schema(*attributes, version=0, blocks=()):
    return wire.Schema(version=version, block=wire.Block(attributes=attributes, blocks=blocks))


def _thing(options):
    attributes = [
        _attribute("id", computed=True),
        _attribute("name", required=True),
        _attribute("value", optional=True),
        _attribute("force", optional=True),
        _attribute("zone", optional=True, computed=True),
        _attribute("result", computed=True),
        _attribute("secret", optional=True, sensitive=True),
        _attribute("tags", ["map", "string"], optional=True),
    ]
    if options.protocol == 6:
        size = _attribute("size", "number", optional=True)
        inside = wire.NestedAttributes(attributes=[size], nesting=_SINGLE)
        settings = wire.Attribute(name="settings", optional=True, nested=inside)
        attributes.append(settings.SerializeToString())
        attributes.append(_attribute("password", optional=True, write_only=True))
    else:
        write_only = wire.Attribute5(write_only=True).SerializeToString()
        attributes.append(_attribute("password", optional=True) + write_only)
    port = wire.Block(attributes=[_attribute("port", "number", required=True)])
    rule = wire.NestedBlock(name="rule", block=port, nesting=_LIST)
    return _schema(*attributes, version=options.schema_version, blocks=[rule])


def empty_thing(options):
    names = [wire.Attribute.FromString(data).name for data in _thing(options).block.attributes]
    return dict.fromkeys(names) | {"rule": []}


def _label():
    """Required while a variable is set, or a file of that name is in the provider's folder."""
    is_required = "LABEL_REQUIRED" in os.environ or os.path.exists("LABEL_REQUIRED")
    return _attribute("label", required=is_required, optional=not is_required)


def _resources(options):
    return [*RESOURCES, *[PART] * options.lists]


def _lists():
    return {
        "scripted_thing": _schema(_attribute("prefix", optional=True)).SerializeToString(),
        PART: _schema(_attribute("thing_name", required=True)).SerializeToString(),
    }


def schemas(options):
    padding = "x" * (1 << 20) * options.large_schema
    name = _attribute("name", required=True)
    found = _schema(name, _attribute("id", computed=True), _attribute("value", computed=True))
    lease = _schema(
        name, _attribute("renew_after", "number", optional=True), _attribute("token", computed=True)
    )
    write_only = wire.Attribute5 if options.protocol == 5 else wire.Attribute
    notify = _schema(
        _attribute("name", optional=True),
        _attribute("value", optional=True),
        _attribute("say", ["list", "string"], optional=True),
        _attribute("password", optional=True) + write_only(write_only=True).SerializeToString(),
    )
    join = wire.Function(
        parameters=[wire.Parameter(name="separator", type=b'"string"')],
        variadic=wire.Parameter(name="strings", type=b'"string"'),
        returns=wire.Returns(type=b'"string"'),
    )
    return wire.SchemaResponse(
        provider=_schema(_label(), _attribute("token", optional=True, sensitive=True)),
        provider_meta=_schema(_attribute("note", optional=True, description=padding)),
        resources=dict.fromkeys(_resources(options), _thing(options).SerializeToString()),
        lists=_lists() if options.lists else {},
        data_sources={"scripted_thing": found.SerializeToString()},
        ephemeral_resources={"scripted_lease": lease.SerializeToString()},
        actions={"scripted_notify": wire.ActionSchema(schema=notify).SerializeToString()},
        functions={"join": join.SerializeToString()},
        capabilities=wire.ServerCapabilities(
            plan_destroy=options.plan_destroy,
            schema_optional=options.schema_optional,
            move_state=options.moves,
        ),
    )


def identity_schemas(options):
    id = wire.IdentityAttribute(name="id", type=b'"string"', required=True)
    schema = wire.IdentitySchema(version=options.identity_version, attributes=[id])
    return wire.IdentitySchemasResponse(
        identities=dict.fromkeys(_resources(options), schema.SerializeToString())
    )
