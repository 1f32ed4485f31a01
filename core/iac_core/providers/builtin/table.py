"""Lists the providers that need no installing."""

from collections.abc import Sequence
from pathlib import Path

from iac_core.addresses.providers import FILES_PROVIDER, TERRAFORM_PROVIDER, ProviderSource
from iac_core.diagnostics import error
from iac_core.providers.builtin.in_process import InProcessProvider
from iac_core.providers.builtin.remote_state import OutputReader, RemoteState
from iac_core.providers.builtin.terraform_data import TerraformData
from iac_core.providers.protocol import Provider, Reply
from iac_core.schema.model import BlockSchema, FunctionParameter, FunctionSchema
from iac_core.values.model import ObjectValue, Value
from iac_core.values.types import DYNAMIC, STRING

_ANY = (FunctionParameter("value", DYNAMIC, allow_unknown=True),)
_FUNCTIONS = {
    "encode_tfvars": FunctionSchema(_ANY, None, STRING, "Writes an object as a variable file."),
    "decode_tfvars": FunctionSchema(
        (FunctionParameter("content", STRING),), None, DYNAMIC, "Reads the text of a variable file."
    ),
    "encode_expr": FunctionSchema(_ANY, None, STRING, "Writes a value as an expression."),
}


class _TerraformProvider(InProcessProvider):
    def __init__(self, read_remote_state: OutputReader) -> None:
        self._remote_state = RemoteState(read_remote_state)
        super().__init__(
            BlockSchema(),
            {"terraform_data": TerraformData()},
            {"terraform_remote_state": self._remote_state},
            _FUNCTIONS,
        )

    async def read_data(self, type: str, config: Value, meta: Value | None) -> Reply:
        """Reads a remote state.

        `meta` is the data source's address, which selects a decryption key.
        """
        assert isinstance(config, ObjectValue)
        return await self._remote_state.read(config, meta if isinstance(meta, str) else "")

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        # Like the families of built-in functions, these load when first called.
        from iac_core.functions.tfvars import decode_tfvars, encode_expr, encode_tfvars

        functions = {
            "encode_tfvars": encode_tfvars,
            "decode_tfvars": decode_tfvars,
            "encode_expr": encode_expr,
        }
        return functions[name](arguments)


def check_built_in(source: ProviderSource) -> None:
    if source not in (TERRAFORM_PROVIDER, FILES_PROVIDER):
        detail = f"There is no {source}. The built-in providers are terraform and files."
        raise error("Unknown built-in provider", detail)


def built_in(source: ProviderSource, folder: Path, read_remote_state: OutputReader) -> Provider:
    check_built_in(source)
    if source == TERRAFORM_PROVIDER:
        return _TerraformProvider(read_remote_state)
    # A plan that uses only `terraform_data` does not pay for loading this provider.
    from iac_core.providers.builtin.files import FilesProvider

    return FilesProvider(folder)
