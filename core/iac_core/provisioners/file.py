"""The `file` provisioner, which copies a file, a directory or some text to a host."""

from io import BytesIO
from pathlib import Path

from iac_core.diagnostics import error, reported
from iac_core.provisioners.protocol import ProvisionerRun, ProvisionerType
from iac_core.provisioners.remote import check_remote, check_ssh_installed, remote_host
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import ObjectValue
from iac_core.values.types import STRING


class FileProvisioner(ProvisionerType):
    SCHEMA = BlockSchema(
        {
            "content": Attribute(STRING, optional=True),
            "destination": Attribute(STRING, required=True),
            "source": Attribute(STRING, optional=True),
        }
    )
    USES_CONNECTION = True

    def validate(self, config: ObjectValue, connection: ObjectValue | None) -> None:
        check_remote(config, connection, ("source", "content"))

    def check_installed(self) -> None:
        check_ssh_installed()

    async def run(self, invocation: ProvisionerRun) -> None:
        content, destination, source = map(invocation.config.items.get, self.SCHEMA.attributes)
        if not isinstance(destination, str) or not destination or source == "":
            raise error("Invalid provisioner", '"source" and "destination" must not be empty.')
        if isinstance(source, str):
            with reported("read what is to be copied", source):
                await _copy(source, destination, invocation)
        else:
            async with remote_host(invocation) as host:
                await host.upload(BytesIO(str(content).encode()), destination)


async def _copy(source: str, destination: str, invocation: ProvisionerRun) -> None:
    path = _local_path(source, invocation)
    if path.is_dir():
        # A final slash means the directory's contents, as it does for rsync.
        contents_only = source.endswith(("/", "/.")) or source == "."
        async with remote_host(invocation) as host:
            await host.upload_directory(path, destination, contents_only=contents_only)
    else:
        with path.open("rb") as file:
            async with remote_host(invocation) as host:
                await host.upload(file, destination)


def _local_path(source: str, invocation: ProvisionerRun) -> Path:
    if source.partition("/")[0] == "~":
        return Path(invocation.environ.get("HOME") or Path.home(), source[2:])
    return invocation.folder / source
