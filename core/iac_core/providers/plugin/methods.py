"""Defines the calls that a provider answers, and their names in each protocol."""

from typing import Generic, TypeVar

from google.protobuf.message import Message

from iac_core.providers.plugin import wire_pb2 as wire

Response = TypeVar("Response", bound=Message)


class Method(Generic[Response]):
    def __init__(self, name: str, response: type[Response], name_in_5: str = "") -> None:
        self.name = name
        self.response = response
        self._name_in_5 = name_in_5 or name

    def path(self, protocol: int) -> str:
        return f"/tfplugin{protocol}.Provider/{self._name_in_5 if protocol == 5 else self.name}"


SCHEMA = Method("GetProviderSchema", wire.SchemaResponse, "GetSchema")
IDENTITY_SCHEMAS = Method("GetResourceIdentitySchemas", wire.IdentitySchemasResponse)
VALIDATE_PROVIDER = Method(
    "ValidateProviderConfig", wire.ValidateProviderResponse, "PrepareProviderConfig"
)
CONFIGURE = Method("ConfigureProvider", wire.ComplaintsResponse, "Configure")
VALIDATE_RESOURCE = Method(
    "ValidateResourceConfig", wire.ComplaintsResponse, "ValidateResourceTypeConfig"
)
VALIDATE_DATA = Method(
    "ValidateDataResourceConfig", wire.ComplaintsResponse, "ValidateDataSourceConfig"
)
VALIDATE_EPHEMERAL = Method("ValidateEphemeralResourceConfig", wire.ComplaintsResponse)
UPGRADE = Method("UpgradeResourceState", wire.UpgradeResponse)
UPGRADE_IDENTITY = Method("UpgradeResourceIdentity", wire.UpgradeIdentityResponse)
MOVE = Method("MoveResourceState", wire.MoveResponse)
REFRESH = Method("ReadResource", wire.RefreshResponse)
PLAN = Method("PlanResourceChange", wire.PlanResponse)
APPLY = Method("ApplyResourceChange", wire.ApplyResponse)
IMPORT = Method("ImportResourceState", wire.ImportResponse)
READ_DATA = Method("ReadDataSource", wire.ReadDataResponse)
OPEN = Method("OpenEphemeralResource", wire.OpenResponse)
RENEW = Method("RenewEphemeralResource", wire.RenewResponse)
CLOSE = Method("CloseEphemeralResource", wire.ComplaintsResponse)
CALL_FUNCTION = Method("CallFunction", wire.CallResponse)
STOP = Method("StopProvider", wire.Empty, "Stop")
