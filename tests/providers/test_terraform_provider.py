import re

import pytest

from iac_core.addresses.providers import TERRAFORM_PROVIDER, ProviderSource
from iac_core.addresses.resources import Mode
from iac_core.diagnostics import DiagnosticError, error
from iac_core.providers.builtin.table import built_in
from iac_core.providers.protocol import StoredData
from iac_core.values.json_codec import from_plain
from iac_core.values.model import Unknown
from tests.support.providers import applied, filled, in_loop, plain, planned, said

DATA = "terraform_data"


async def read_outputs(backend, config, workspace, name):
    if backend != "local":
        raise error("Unsupported backend", backend)
    return {"path": config.items["path"], "workspace": workspace}


@pytest.fixture
def provider(tmp_path):
    return built_in(TERRAFORM_PROVIDER, tmp_path, read_outputs)


@pytest.mark.parametrize(
    ("config", "unknown", "replaces"),
    [
        ({"input": 1}, set(), False),
        ({"input": True}, {"output"}, False),
        ({}, {"output"}, False),
        ({"input": 1, "triggers_replace": "x"}, {"id", "output"}, True),
        ({"triggers_replace": "x"}, {"id"}, True),
    ],
)
@in_loop
async def test_input_updates_and_triggers_replace(provider, config, unknown, replaces):
    made = await applied(provider, DATA, input=1)
    assert plain(made)["output"] == 1
    assert re.fullmatch(r"\w{8}(-\w{4}){3}-\w{12}", plain(made)["id"])
    plan = await planned(provider, DATA, made.object, **config)
    assert {k for k, v in plan.object.value.items.items() if isinstance(v, Unknown)} == unknown
    assert bool(plan.requires_replace) == replaces


@in_loop
async def test_only_a_null_resource_can_become_terraform_data(provider):
    stored = StoredData(0, b'{"id": "7", "triggers": {"a": "b"}}')
    moved = plain(await provider.move(DATA, "", "null_resource", stored))
    assert moved == {"id": "7", "input": None, "output": None, "triggers_replace": {"a": "b"}}
    assert "random_id" in said(await provider.move(DATA, "", "random_id", stored))


@in_loop
async def test_a_damaged_object_is_a_complaint(provider):
    assert "Invalid object" in said(await provider.upgrade(DATA, StoredData(0, b'{"id": []}')))


@in_loop
async def test_remote_outputs_win_over_defaults(provider):
    type = "terraform_remote_state"
    block = (await provider.schema()).data_sources[type].block
    config = filled(block, backend="local", config={"path": "p"}, defaults={"path": 1, "more": 2})
    outputs = plain(await provider.read_data(type, config, None))["outputs"]
    assert outputs == {"path": "p", "workspace": "default", "more": 2}
    assert "Unsupported" in said(await provider.read_data(type, filled(block, backend="x"), None))
    assert await provider.validate(Mode.DATA, type, filled(block, backend="local", defaults=1))


def test_its_functions_are_called_by_name(provider):
    assert provider.call_function("encode_tfvars", [from_plain({"a": 1})]) == "a = 1\n"


def test_an_unknown_built_in_provider_is_refused(tmp_path):
    with pytest.raises(DiagnosticError, match="builtin/other"):
        built_in(ProviderSource("terraform.io", "builtin", "other"), tmp_path, read_outputs)
