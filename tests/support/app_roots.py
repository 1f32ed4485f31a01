"""A small repository for the app: in dev and in prod, an app reads its network."""

from tests.support.app import data, opened, stored_resources
from tests.support.folders import write
from tests.support.many_roots import from_root, output
from tests.support.repositories import LOCAL, reading

SERVER = 'module "server" {\n source = "../../modules/server"\n}\n'


class Repository:
    def __init__(self, top):
        self.top = top

    def write(self, name, *blocks):
        write(self.top, {f"{name}/main.tf": LOCAL + "".join(blocks)})

    def server(self, size):
        write(self.top, {"modules/server/main.tf": data("vm", f'input = "{size}"')})

    def net(self, stage, cidr, body=""):
        vpc = data("vpc", f'input = "{cidr}"\n{body}')
        self.write(f"{stage}/net", vpc, output("cidr", "terraform_data.vpc.output"))

    def app(self, stage, *blocks):
        web = data("web", f"input = {from_root('net', 'cidr')}")
        self.write(f"{stage}/app", reading("net", "../net"), SERVER, web, *blocks)

    def lay(self):
        self.server("small")
        for stage in "dev", "prod":
            self.net(stage, f"{stage}-range")
            self.app(stage)
        return self

    def stored(self, name):
        """Gives the input of each resource in a root's state."""
        return {
            resource["name"]: (each["attributes"]["input"] or {}).get("value")
            for resource in stored_resources(self.top / name)
            if resource["mode"] == "managed"
            for each in resource["instances"]
        }

    def opened(self, command="open", **arguments):
        return opened(self.top, command, **arguments)

    async def applied(self):
        async with self.opened() as user:
            await user.approves()
            await user.sees("Apply complete")
            await user.settles()
