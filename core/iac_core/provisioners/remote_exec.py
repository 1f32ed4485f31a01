"""The `remote-exec` provisioner, which copies scripts to a host and runs them there."""

import asyncio

from iac_core.diagnostics import error, reported
from iac_core.provisioners.output import ProvisionerOutput
from iac_core.provisioners.protocol import ProvisionerRun, ProvisionerType
from iac_core.provisioners.remote import check_remote, check_ssh_installed, remote_host
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import ListValue, Null, ObjectValue
from iac_core.values.types import STRING, list_of


class RemoteExec(ProvisionerType):
    SCHEMA = BlockSchema(
        {
            "inline": Attribute(list_of(STRING), optional=True),
            "script": Attribute(STRING, optional=True),
            "scripts": Attribute(list_of(STRING), optional=True),
        }
    )
    USES_CONNECTION = True

    def validate(self, config: ObjectValue, connection: ObjectValue | None) -> None:
        check_remote(config, connection, list(self.SCHEMA.attributes))

    def check_installed(self) -> None:
        check_ssh_installed()

    async def run(self, invocation: ProvisionerRun) -> None:
        scripts = await asyncio.to_thread(_scripts, invocation)
        async with remote_host(invocation) as host:
            for script in scripts:
                output = ProvisionerOutput(invocation.log)
                if failure := await host.run_script(script, output):
                    raise error(f"remote-exec script {failure}", "\n".join(output.last_lines))


def _scripts(invocation: ProvisionerRun) -> list[bytes]:
    ((name, value),) = (i for i in invocation.config.items.items() if not isinstance(i[1], Null))
    items = value.items if isinstance(value, ListValue) else (value,)
    texts = [item for item in items if isinstance(item, str) and item]
    if len(texts) < len(items):
        raise error("Invalid provisioner", f'"{name}" must not hold a null or an empty string.')
    if name == "inline":
        return ["".join(f"{line}\n" for line in texts).encode()]
    scripts = []
    for path in texts:
        with reported("read the script", path):
            scripts.append((invocation.folder / path).read_bytes())
    return scripts
