"""A fresh checkout goes from an empty cache to applied, without leaving the app."""

import json

import pytest

from tests.support import peers
from tests.support.module_hosts import GIT_ENVIRON, commit
from tests.support.registry import LoopbackRegistry, zipped

pytestmark = pytest.mark.anyio


def naming(provider):
    return f"""terraform {{
      required_providers {{
        random = {{ source = "{provider}", version = "~> 3.0" }}
      }}
    }}
    resource "random_pet" "name" {{ prefix = "shop" }}
    output "name" {{ value = random_pet.name.id }}
    """


GREETING = """variable "name" {}
resource "terraform_data" "greeting" { input = "Hello, ${var.name}" }
output "text" { value = terraform_data.greeting.output }
"""


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with LoopbackRegistry(tmp_path) as server:
        empty = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        for name, value in (server.environ | GIT_ENVIRON | empty).items():
            monkeypatch.setenv(name, value)
        server.publish("acme/random", "3.9.0", peers.provider_binary("random").read_bytes())
        module = "/v1/modules/acme/naming/random"
        server.routes |= {
            f"{module}/versions": {"modules": [{"versions": [{"version": "1.2.0"}]}]},
            f"{module}/1.2.0/download": {"location": "/naming.zip"},
            "/naming.zip": zipped({"main.tf": naming(f"{server.host}/acme/random")}),
        }
        yield server


async def test_a_registry_provider_and_modules_from_a_registry_and_git_are_applied(
    folder, registry, tmp_path
):
    commit(tmp_path / "greetings", {"modules/hello/main.tf": GREETING}, tag="v1")
    folder.write(
        f"""module "naming" {{
          source  = "{registry.host}/acme/naming/random"
          version = "~> 1.0"
        }}
        module "hello" {{
          source = "git::file://{tmp_path}/greetings//modules/hello?ref=v1"
          name   = module.naming.name
        }}
        output "text" {{ value = module.hello.text }}
        """
    )
    async with folder.opened() as user:
        await user.sees("✓ Init", "+ random_pet.name", "+ terraform_data.greeting")
        await user.approves()
        await user.sees("Hello, shop-")
        await user.settles()
        assert user.exit_code == 0
    state = json.loads((folder.path / "terraform.tfstate").read_text())
    assert state["outputs"]["text"]["value"].startswith("Hello, shop-")
    assert f"{registry.host}/acme/random" in (folder.path / ".terraform.lock.hcl").read_text()
