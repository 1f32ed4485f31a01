"""Defines the calls that a provider answers, and their names in each protocol."""

from typing import Generic, TypeVar

from google.protobuf.message import Message

from iac_core.providers.plugin import wire_pb2 as wire

Response = TypeVar("Response", bound=Message)


class RpcMethod(Generic[Response]):
    def __init__(self, name: str, response: type[Response], name_in_5: str = "") -> None:
        self.name = name
        self.response = response
        self._name_in_5 = name_in_5 or name

    def path(self, protocol: int) -> str:
        return f"/tfplugin{protocol}.Provider/{self._name_in_5 if protocol == 5 else self.name}"


SCHEMA = RpcMethod("GetProviderSchema", wire.SchemaResponse, "GetSchema")
IDENTITY_SCHEMAS = RpcMethod("GetResourceIdentitySchemas", wire.IdentitySchemasResponse)
VALIDATE_PROVIDER = RpcMethod(
    "ValidateProviderConfig", wire.ValidateProviderResponse, "PrepareProviderConfig"
)
CONFIGURE = RpcMethod("ConfigureProvider", wire.DiagnosticResponse, "Configure")
VALIDATE_RESOURCE = RpcMethod(
    "ValidateResourceConfig", wire.DiagnosticResponse, "ValidateResourceTypeConfig"
)
VALIDATE_DATA = RpcMethod(
    "ValidateDataResourceConfig", wire.DiagnosticResponse, "ValidateDataSourceConfig"
)
VALIDATE_EPHEMERAL = RpcMethod("ValidateEphemeralResourceConfig", wire.DiagnosticResponse)
UPGRADE = RpcMethod("UpgradeResourceState", wire.UpgradeResponse)
UPGRADE_IDENTITY = RpcMethod("UpgradeResourceIdentity", wire.UpgradeIdentityResponse)
MOVE = RpcMethod("MoveResourceState", wire.MoveResponse)
REFRESH = RpcMethod("ReadResource", wire.RefreshResponse)
PLAN = RpcMethod("PlanResourceChange", wire.PlanResponse)
APPLY = RpcMethod("ApplyResourceChange", wire.ApplyResponse)
IMPORT = RpcMethod("ImportResourceState", wire.ImportResponse)
READ_DATA = RpcMethod("ReadDataSource", wire.ReadDataResponse)
VALIDATE_LIST = RpcMethod("ValidateListResourceConfig", wire.DiagnosticResponse)
LIST = RpcMethod("ListResource", wire.ListEvent)
OPEN = RpcMethod("OpenEphemeralResource", wire.OpenResponse)
RENEW = RpcMethod("RenewEphemeralResource", wire.RenewResponse)
CLOSE = RpcMethod("CloseEphemeralResource", wire.DiagnosticResponse)
VALIDATE_ACTION = RpcMethod("ValidateActionConfig", wire.DiagnosticResponse)
PLAN_ACTION = RpcMethod("PlanAction", wire.PlanActionResponse)
INVOKE_ACTION = RpcMethod("InvokeAction", wire.ActionEvent)
FUNCTIONS = RpcMethod("GetFunctions", wire.FunctionsResponse)
CALL_FUNCTION = RpcMethod("CallFunction", wire.CallResponse)
STOP = RpcMethod("StopProvider", wire.Empty, "Stop")
