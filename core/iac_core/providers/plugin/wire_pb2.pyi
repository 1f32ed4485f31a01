from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Empty(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Packed(_message.Message):
    __slots__ = ("msgpack", "json")
    MSGPACK_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    msgpack: bytes
    json: bytes
    def __init__(self, msgpack: _Optional[bytes] = ..., json: _Optional[bytes] = ...) -> None: ...

class Identity(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: Packed
    def __init__(self, data: _Optional[_Union[Packed, _Mapping]] = ...) -> None: ...

class Stored(_message.Message):
    __slots__ = ("json", "flat")
    class FlatEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    JSON_FIELD_NUMBER: _ClassVar[int]
    FLAT_FIELD_NUMBER: _ClassVar[int]
    json: bytes
    flat: _containers.ScalarMap[str, str]
    def __init__(self, json: _Optional[bytes] = ..., flat: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ("attribute", "key", "index")
    ATTRIBUTE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    attribute: str
    key: str
    index: int
    def __init__(self, attribute: _Optional[str] = ..., key: _Optional[str] = ..., index: _Optional[int] = ...) -> None: ...

class Path(_message.Message):
    __slots__ = ("steps",)
    STEPS_FIELD_NUMBER: _ClassVar[int]
    steps: _containers.RepeatedCompositeFieldContainer[Step]
    def __init__(self, steps: _Optional[_Iterable[_Union[Step, _Mapping]]] = ...) -> None: ...

class ProviderDiagnostic(_message.Message):
    __slots__ = ("severity", "summary", "detail", "path")
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    severity: int
    summary: str
    detail: str
    path: Path
    def __init__(self, severity: _Optional[int] = ..., summary: _Optional[str] = ..., detail: _Optional[str] = ..., path: _Optional[_Union[Path, _Mapping]] = ...) -> None: ...

class ClientCapabilities(_message.Message):
    __slots__ = ("deferral_allowed", "write_only")
    DEFERRAL_ALLOWED_FIELD_NUMBER: _ClassVar[int]
    WRITE_ONLY_FIELD_NUMBER: _ClassVar[int]
    deferral_allowed: bool
    write_only: bool
    def __init__(self, deferral_allowed: bool = ..., write_only: bool = ...) -> None: ...

class Deferred(_message.Message):
    __slots__ = ("reason",)
    REASON_FIELD_NUMBER: _ClassVar[int]
    reason: int
    def __init__(self, reason: _Optional[int] = ...) -> None: ...

class ServerCapabilities(_message.Message):
    __slots__ = ("plan_destroy", "schema_optional", "move_state")
    PLAN_DESTROY_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_OPTIONAL_FIELD_NUMBER: _ClassVar[int]
    MOVE_STATE_FIELD_NUMBER: _ClassVar[int]
    plan_destroy: bool
    schema_optional: bool
    move_state: bool
    def __init__(self, plan_destroy: bool = ..., schema_optional: bool = ..., move_state: bool = ...) -> None: ...

class Time(_message.Message):
    __slots__ = ("seconds", "nanos")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    NANOS_FIELD_NUMBER: _ClassVar[int]
    seconds: int
    nanos: int
    def __init__(self, seconds: _Optional[int] = ..., nanos: _Optional[int] = ...) -> None: ...

class Schema(_message.Message):
    __slots__ = ("version", "block")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    version: int
    block: Block
    def __init__(self, version: _Optional[int] = ..., block: _Optional[_Union[Block, _Mapping]] = ...) -> None: ...

class ActionSchema(_message.Message):
    __slots__ = ("schema",)
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    schema: Schema
    def __init__(self, schema: _Optional[_Union[Schema, _Mapping]] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("attributes", "blocks", "description", "markdown", "deprecated", "deprecation")
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    MARKDOWN_FIELD_NUMBER: _ClassVar[int]
    DEPRECATED_FIELD_NUMBER: _ClassVar[int]
    DEPRECATION_FIELD_NUMBER: _ClassVar[int]
    attributes: _containers.RepeatedScalarFieldContainer[bytes]
    blocks: _containers.RepeatedCompositeFieldContainer[NestedBlock]
    description: str
    markdown: bool
    deprecated: bool
    deprecation: str
    def __init__(self, attributes: _Optional[_Iterable[bytes]] = ..., blocks: _Optional[_Iterable[_Union[NestedBlock, _Mapping]]] = ..., description: _Optional[str] = ..., markdown: bool = ..., deprecated: bool = ..., deprecation: _Optional[str] = ...) -> None: ...

class Attribute(_message.Message):
    __slots__ = ("name", "type", "description", "required", "optional", "computed", "sensitive", "markdown", "deprecated", "nested", "write_only", "deprecation")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    OPTIONAL_FIELD_NUMBER: _ClassVar[int]
    COMPUTED_FIELD_NUMBER: _ClassVar[int]
    SENSITIVE_FIELD_NUMBER: _ClassVar[int]
    MARKDOWN_FIELD_NUMBER: _ClassVar[int]
    DEPRECATED_FIELD_NUMBER: _ClassVar[int]
    NESTED_FIELD_NUMBER: _ClassVar[int]
    WRITE_ONLY_FIELD_NUMBER: _ClassVar[int]
    DEPRECATION_FIELD_NUMBER: _ClassVar[int]
    name: str
    type: bytes
    description: str
    required: bool
    optional: bool
    computed: bool
    sensitive: bool
    markdown: bool
    deprecated: bool
    nested: NestedAttributes
    write_only: bool
    deprecation: str
    def __init__(self, name: _Optional[str] = ..., type: _Optional[bytes] = ..., description: _Optional[str] = ..., required: bool = ..., optional: bool = ..., computed: bool = ..., sensitive: bool = ..., markdown: bool = ..., deprecated: bool = ..., nested: _Optional[_Union[NestedAttributes, _Mapping]] = ..., write_only: bool = ..., deprecation: _Optional[str] = ...) -> None: ...

class Attribute5(_message.Message):
    __slots__ = ("write_only", "deprecation")
    WRITE_ONLY_FIELD_NUMBER: _ClassVar[int]
    DEPRECATION_FIELD_NUMBER: _ClassVar[int]
    write_only: bool
    deprecation: str
    def __init__(self, write_only: bool = ..., deprecation: _Optional[str] = ...) -> None: ...

class NestedBlock(_message.Message):
    __slots__ = ("name", "block", "nesting", "min_items", "max_items")
    NAME_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    NESTING_FIELD_NUMBER: _ClassVar[int]
    MIN_ITEMS_FIELD_NUMBER: _ClassVar[int]
    MAX_ITEMS_FIELD_NUMBER: _ClassVar[int]
    name: str
    block: Block
    nesting: int
    min_items: int
    max_items: int
    def __init__(self, name: _Optional[str] = ..., block: _Optional[_Union[Block, _Mapping]] = ..., nesting: _Optional[int] = ..., min_items: _Optional[int] = ..., max_items: _Optional[int] = ...) -> None: ...

class NestedAttributes(_message.Message):
    __slots__ = ("attributes", "nesting")
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    NESTING_FIELD_NUMBER: _ClassVar[int]
    attributes: _containers.RepeatedScalarFieldContainer[bytes]
    nesting: int
    def __init__(self, attributes: _Optional[_Iterable[bytes]] = ..., nesting: _Optional[int] = ...) -> None: ...

class IdentityAttribute(_message.Message):
    __slots__ = ("name", "type", "required", "optional", "description")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    OPTIONAL_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    name: str
    type: bytes
    required: bool
    optional: bool
    description: str
    def __init__(self, name: _Optional[str] = ..., type: _Optional[bytes] = ..., required: bool = ..., optional: bool = ..., description: _Optional[str] = ...) -> None: ...

class IdentitySchema(_message.Message):
    __slots__ = ("version", "attributes")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    version: int
    attributes: _containers.RepeatedCompositeFieldContainer[IdentityAttribute]
    def __init__(self, version: _Optional[int] = ..., attributes: _Optional[_Iterable[_Union[IdentityAttribute, _Mapping]]] = ...) -> None: ...

class Parameter(_message.Message):
    __slots__ = ("name", "type", "allow_null", "allow_unknown", "description")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    ALLOW_NULL_FIELD_NUMBER: _ClassVar[int]
    ALLOW_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    name: str
    type: bytes
    allow_null: bool
    allow_unknown: bool
    description: str
    def __init__(self, name: _Optional[str] = ..., type: _Optional[bytes] = ..., allow_null: bool = ..., allow_unknown: bool = ..., description: _Optional[str] = ...) -> None: ...

class Returns(_message.Message):
    __slots__ = ("type",)
    TYPE_FIELD_NUMBER: _ClassVar[int]
    type: bytes
    def __init__(self, type: _Optional[bytes] = ...) -> None: ...

class Function(_message.Message):
    __slots__ = ("parameters", "variadic", "returns", "summary", "description", "deprecation")
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    VARIADIC_FIELD_NUMBER: _ClassVar[int]
    RETURNS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    DEPRECATION_FIELD_NUMBER: _ClassVar[int]
    parameters: _containers.RepeatedCompositeFieldContainer[Parameter]
    variadic: Parameter
    returns: Returns
    summary: str
    description: str
    deprecation: str
    def __init__(self, parameters: _Optional[_Iterable[_Union[Parameter, _Mapping]]] = ..., variadic: _Optional[_Union[Parameter, _Mapping]] = ..., returns: _Optional[_Union[Returns, _Mapping]] = ..., summary: _Optional[str] = ..., description: _Optional[str] = ..., deprecation: _Optional[str] = ...) -> None: ...

class SchemaResponse(_message.Message):
    __slots__ = ("provider", "resources", "data_sources", "diagnostics", "provider_meta", "capabilities", "functions", "ephemeral_resources", "actions", "lists")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class DataSourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class FunctionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class EphemeralResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class ActionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class ListsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    DATA_SOURCES_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_META_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    EPHEMERAL_RESOURCES_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    LISTS_FIELD_NUMBER: _ClassVar[int]
    provider: Schema
    resources: _containers.ScalarMap[str, bytes]
    data_sources: _containers.ScalarMap[str, bytes]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    provider_meta: Schema
    capabilities: ServerCapabilities
    functions: _containers.ScalarMap[str, bytes]
    ephemeral_resources: _containers.ScalarMap[str, bytes]
    actions: _containers.ScalarMap[str, bytes]
    lists: _containers.ScalarMap[str, bytes]
    def __init__(self, provider: _Optional[_Union[Schema, _Mapping]] = ..., resources: _Optional[_Mapping[str, bytes]] = ..., data_sources: _Optional[_Mapping[str, bytes]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., provider_meta: _Optional[_Union[Schema, _Mapping]] = ..., capabilities: _Optional[_Union[ServerCapabilities, _Mapping]] = ..., functions: _Optional[_Mapping[str, bytes]] = ..., ephemeral_resources: _Optional[_Mapping[str, bytes]] = ..., actions: _Optional[_Mapping[str, bytes]] = ..., lists: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class FunctionsResponse(_message.Message):
    __slots__ = ("functions", "diagnostics")
    class FunctionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    functions: _containers.ScalarMap[str, bytes]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    def __init__(self, functions: _Optional[_Mapping[str, bytes]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ...) -> None: ...

class IdentitySchemasResponse(_message.Message):
    __slots__ = ("identities", "diagnostics")
    class IdentitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    IDENTITIES_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    identities: _containers.ScalarMap[str, bytes]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    def __init__(self, identities: _Optional[_Mapping[str, bytes]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ...) -> None: ...

class DiagnosticResponse(_message.Message):
    __slots__ = ("diagnostics",)
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    def __init__(self, diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ...) -> None: ...

class ValidateProviderRequest(_message.Message):
    __slots__ = ("config",)
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    config: Packed
    def __init__(self, config: _Optional[_Union[Packed, _Mapping]] = ...) -> None: ...

class ValidateProviderResponse(_message.Message):
    __slots__ = ("diagnostics",)
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    def __init__(self, diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ...) -> None: ...

class ConfigureRequest(_message.Message):
    __slots__ = ("version", "config", "capabilities")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    version: str
    config: Packed
    capabilities: ClientCapabilities
    def __init__(self, version: _Optional[str] = ..., config: _Optional[_Union[Packed, _Mapping]] = ..., capabilities: _Optional[_Union[ClientCapabilities, _Mapping]] = ...) -> None: ...

class ConfigRequest(_message.Message):
    __slots__ = ("type", "config", "capabilities")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    type: str
    config: Packed
    capabilities: ClientCapabilities
    def __init__(self, type: _Optional[str] = ..., config: _Optional[_Union[Packed, _Mapping]] = ..., capabilities: _Optional[_Union[ClientCapabilities, _Mapping]] = ...) -> None: ...

class UpgradeRequest(_message.Message):
    __slots__ = ("type", "version", "stored")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    STORED_FIELD_NUMBER: _ClassVar[int]
    type: str
    version: int
    stored: Stored
    def __init__(self, type: _Optional[str] = ..., version: _Optional[int] = ..., stored: _Optional[_Union[Stored, _Mapping]] = ...) -> None: ...

class UpgradeResponse(_message.Message):
    __slots__ = ("state", "diagnostics")
    STATE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    state: Packed
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    def __init__(self, state: _Optional[_Union[Packed, _Mapping]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ...) -> None: ...

class UpgradeIdentityResponse(_message.Message):
    __slots__ = ("identity", "diagnostics")
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    identity: Identity
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    def __init__(self, identity: _Optional[_Union[Identity, _Mapping]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ...) -> None: ...

class MoveRequest(_message.Message):
    __slots__ = ("source_provider", "source_type", "version", "stored", "type", "private", "identity", "identity_version")
    SOURCE_PROVIDER_FIELD_NUMBER: _ClassVar[int]
    SOURCE_TYPE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    STORED_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_VERSION_FIELD_NUMBER: _ClassVar[int]
    source_provider: str
    source_type: str
    version: int
    stored: Stored
    type: str
    private: bytes
    identity: Stored
    identity_version: int
    def __init__(self, source_provider: _Optional[str] = ..., source_type: _Optional[str] = ..., version: _Optional[int] = ..., stored: _Optional[_Union[Stored, _Mapping]] = ..., type: _Optional[str] = ..., private: _Optional[bytes] = ..., identity: _Optional[_Union[Stored, _Mapping]] = ..., identity_version: _Optional[int] = ...) -> None: ...

class MoveResponse(_message.Message):
    __slots__ = ("state", "diagnostics", "private", "identity")
    STATE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    state: Packed
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    private: bytes
    identity: Identity
    def __init__(self, state: _Optional[_Union[Packed, _Mapping]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., private: _Optional[bytes] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class RefreshRequest(_message.Message):
    __slots__ = ("type", "state", "private", "meta", "capabilities", "identity")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    META_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    type: str
    state: Packed
    private: bytes
    meta: Packed
    capabilities: ClientCapabilities
    identity: Identity
    def __init__(self, type: _Optional[str] = ..., state: _Optional[_Union[Packed, _Mapping]] = ..., private: _Optional[bytes] = ..., meta: _Optional[_Union[Packed, _Mapping]] = ..., capabilities: _Optional[_Union[ClientCapabilities, _Mapping]] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class RefreshResponse(_message.Message):
    __slots__ = ("state", "diagnostics", "private", "deferred", "identity")
    STATE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    state: Packed
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    private: bytes
    deferred: Deferred
    identity: Identity
    def __init__(self, state: _Optional[_Union[Packed, _Mapping]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., private: _Optional[bytes] = ..., deferred: _Optional[_Union[Deferred, _Mapping]] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class PlanRequest(_message.Message):
    __slots__ = ("type", "prior", "proposed", "config", "private", "meta", "capabilities", "identity")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PRIOR_FIELD_NUMBER: _ClassVar[int]
    PROPOSED_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    META_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    type: str
    prior: Packed
    proposed: Packed
    config: Packed
    private: bytes
    meta: Packed
    capabilities: ClientCapabilities
    identity: Identity
    def __init__(self, type: _Optional[str] = ..., prior: _Optional[_Union[Packed, _Mapping]] = ..., proposed: _Optional[_Union[Packed, _Mapping]] = ..., config: _Optional[_Union[Packed, _Mapping]] = ..., private: _Optional[bytes] = ..., meta: _Optional[_Union[Packed, _Mapping]] = ..., capabilities: _Optional[_Union[ClientCapabilities, _Mapping]] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class PlanResponse(_message.Message):
    __slots__ = ("state", "requires_replace", "private", "diagnostics", "legacy", "deferred", "identity")
    STATE_FIELD_NUMBER: _ClassVar[int]
    REQUIRES_REPLACE_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    LEGACY_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    state: Packed
    requires_replace: _containers.RepeatedCompositeFieldContainer[Path]
    private: bytes
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    legacy: bool
    deferred: Deferred
    identity: Identity
    def __init__(self, state: _Optional[_Union[Packed, _Mapping]] = ..., requires_replace: _Optional[_Iterable[_Union[Path, _Mapping]]] = ..., private: _Optional[bytes] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., legacy: bool = ..., deferred: _Optional[_Union[Deferred, _Mapping]] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class ApplyRequest(_message.Message):
    __slots__ = ("type", "prior", "planned", "config", "private", "meta", "identity")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PRIOR_FIELD_NUMBER: _ClassVar[int]
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    META_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    type: str
    prior: Packed
    planned: Packed
    config: Packed
    private: bytes
    meta: Packed
    identity: Identity
    def __init__(self, type: _Optional[str] = ..., prior: _Optional[_Union[Packed, _Mapping]] = ..., planned: _Optional[_Union[Packed, _Mapping]] = ..., config: _Optional[_Union[Packed, _Mapping]] = ..., private: _Optional[bytes] = ..., meta: _Optional[_Union[Packed, _Mapping]] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class ApplyResponse(_message.Message):
    __slots__ = ("state", "private", "diagnostics", "legacy", "identity")
    STATE_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    LEGACY_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    state: Packed
    private: bytes
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    legacy: bool
    identity: Identity
    def __init__(self, state: _Optional[_Union[Packed, _Mapping]] = ..., private: _Optional[bytes] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., legacy: bool = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class ImportRequest(_message.Message):
    __slots__ = ("type", "id", "capabilities", "identity")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    type: str
    id: str
    capabilities: ClientCapabilities
    identity: Identity
    def __init__(self, type: _Optional[str] = ..., id: _Optional[str] = ..., capabilities: _Optional[_Union[ClientCapabilities, _Mapping]] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class Imported(_message.Message):
    __slots__ = ("type", "state", "private", "identity")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    type: str
    state: Packed
    private: bytes
    identity: Identity
    def __init__(self, type: _Optional[str] = ..., state: _Optional[_Union[Packed, _Mapping]] = ..., private: _Optional[bytes] = ..., identity: _Optional[_Union[Identity, _Mapping]] = ...) -> None: ...

class ImportResponse(_message.Message):
    __slots__ = ("objects", "diagnostics", "deferred")
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    objects: _containers.RepeatedCompositeFieldContainer[Imported]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    deferred: Deferred
    def __init__(self, objects: _Optional[_Iterable[_Union[Imported, _Mapping]]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., deferred: _Optional[_Union[Deferred, _Mapping]] = ...) -> None: ...

class ReadDataRequest(_message.Message):
    __slots__ = ("type", "config", "meta", "capabilities")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    META_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    type: str
    config: Packed
    meta: Packed
    capabilities: ClientCapabilities
    def __init__(self, type: _Optional[str] = ..., config: _Optional[_Union[Packed, _Mapping]] = ..., meta: _Optional[_Union[Packed, _Mapping]] = ..., capabilities: _Optional[_Union[ClientCapabilities, _Mapping]] = ...) -> None: ...

class ReadDataResponse(_message.Message):
    __slots__ = ("state", "diagnostics", "deferred")
    STATE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    state: Packed
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    deferred: Deferred
    def __init__(self, state: _Optional[_Union[Packed, _Mapping]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., deferred: _Optional[_Union[Deferred, _Mapping]] = ...) -> None: ...

class ValidateListRequest(_message.Message):
    __slots__ = ("type", "config")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    type: str
    config: Packed
    def __init__(self, type: _Optional[str] = ..., config: _Optional[_Union[Packed, _Mapping]] = ...) -> None: ...

class ListRequest(_message.Message):
    __slots__ = ("type", "config", "include_object", "limit")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_OBJECT_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    type: str
    config: Packed
    include_object: bool
    limit: int
    def __init__(self, type: _Optional[str] = ..., config: _Optional[_Union[Packed, _Mapping]] = ..., include_object: bool = ..., limit: _Optional[int] = ...) -> None: ...

class ListEvent(_message.Message):
    __slots__ = ("identity", "display_name", "state", "diagnostics")
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    identity: Identity
    display_name: str
    state: Packed
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    def __init__(self, identity: _Optional[_Union[Identity, _Mapping]] = ..., display_name: _Optional[str] = ..., state: _Optional[_Union[Packed, _Mapping]] = ..., diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ...) -> None: ...

class OpenResponse(_message.Message):
    __slots__ = ("diagnostics", "renew_at", "state", "private", "deferred")
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    RENEW_AT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    renew_at: Time
    state: Packed
    private: bytes
    deferred: Deferred
    def __init__(self, diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., renew_at: _Optional[_Union[Time, _Mapping]] = ..., state: _Optional[_Union[Packed, _Mapping]] = ..., private: _Optional[bytes] = ..., deferred: _Optional[_Union[Deferred, _Mapping]] = ...) -> None: ...

class LeaseRequest(_message.Message):
    __slots__ = ("type", "private")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    type: str
    private: bytes
    def __init__(self, type: _Optional[str] = ..., private: _Optional[bytes] = ...) -> None: ...

class RenewResponse(_message.Message):
    __slots__ = ("diagnostics", "renew_at", "private")
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    RENEW_AT_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    renew_at: Time
    private: bytes
    def __init__(self, diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., renew_at: _Optional[_Union[Time, _Mapping]] = ..., private: _Optional[bytes] = ...) -> None: ...

class PlanActionResponse(_message.Message):
    __slots__ = ("diagnostics", "deferred")
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    diagnostics: _containers.RepeatedCompositeFieldContainer[ProviderDiagnostic]
    deferred: Deferred
    def __init__(self, diagnostics: _Optional[_Iterable[_Union[ProviderDiagnostic, _Mapping]]] = ..., deferred: _Optional[_Union[Deferred, _Mapping]] = ...) -> None: ...

class ActionProgress(_message.Message):
    __slots__ = ("message",)
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    message: str
    def __init__(self, message: _Optional[str] = ...) -> None: ...

class ActionEvent(_message.Message):
    __slots__ = ("progress", "completed")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    COMPLETED_FIELD_NUMBER: _ClassVar[int]
    progress: ActionProgress
    completed: DiagnosticResponse
    def __init__(self, progress: _Optional[_Union[ActionProgress, _Mapping]] = ..., completed: _Optional[_Union[DiagnosticResponse, _Mapping]] = ...) -> None: ...

class CallRequest(_message.Message):
    __slots__ = ("name", "arguments")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    arguments: _containers.RepeatedCompositeFieldContainer[Packed]
    def __init__(self, name: _Optional[str] = ..., arguments: _Optional[_Iterable[_Union[Packed, _Mapping]]] = ...) -> None: ...

class CallError(_message.Message):
    __slots__ = ("text", "argument")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ARGUMENT_FIELD_NUMBER: _ClassVar[int]
    text: str
    argument: int
    def __init__(self, text: _Optional[str] = ..., argument: _Optional[int] = ...) -> None: ...

class CallResponse(_message.Message):
    __slots__ = ("result", "error")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    result: Packed
    error: CallError
    def __init__(self, result: _Optional[_Union[Packed, _Mapping]] = ..., error: _Optional[_Union[CallError, _Mapping]] = ...) -> None: ...
