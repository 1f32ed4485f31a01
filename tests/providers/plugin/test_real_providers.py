import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

import iac_core
from iac_core.addresses.resources import Mode
from iac_core.providers.plugin import wire_pb2
from iac_core.providers.protocol import StoredData
from iac_core.values import json_codec
from tests.support import peers
from tests.support.providers import applied, deleted, filled, in_loop, plain, planned, running


@pytest.fixture
def real(tmp_path):
    return lambda name: running(peers.provider_binary(name), tmp_path, environ=peers.environment())


@in_loop
async def test_a_file_lives_and_dies_in_protocol_5(real, tmp_path):
    async with real("local") as provider:
        schema = await provider.schema()
        assert not await provider.configure(filled(schema.provider), False)
        made = await applied(provider, "local_file", filename="f", content="text")
        assert (tmp_path / "f").read_text() == "text"
        stored = json_codec.encode(made.object.value, schema.resources["local_file"].block.type)
        assert plain(await provider.upgrade("local_file", StoredData(0, stored))) == plain(made)
        plan = await planned(provider, "local_file", made.object, filename="f", content="new")
        assert ("content",) in plan.requires_replace
        assert provider.call_function("direxists", ["."]) is True
        assert plain(await deleted(provider, "local_file", made.object)) is None
        assert plain(await provider.refresh("local_file", made.object, None)) is None


@in_loop
async def test_imports_and_ephemerals_work(real):
    async with real("random") as provider:
        schema = await provider.schema()
        assert plain(await provider.import_object("random_integer", "5,1,9", None))["result"] == 5
        config = filled(schema.ephemeral_resources["random_password"].block, length=7)
        assert not await provider.validate(Mode.EPHEMERAL, "random_password", config)
        opened = await provider.open_ephemeral("random_password", config)
        assert (len(plain(opened)["result"]), opened.renew_at) == (7, None)


@in_loop
async def test_protocol_5_marks_write_only_attributes_its_own_way(real):
    async with real("tls") as provider:
        block = (await provider.schema()).resources["tls_self_signed_cert"].block
        assert not block.attributes["private_key_pem"].write_only
    async with real("postgresql") as provider:
        block = (await provider.schema()).resources["postgresql_role"].block
        assert block.attributes["password_wo"].write_only


@in_loop
async def test_a_provider_in_protocol_6_validates(real):
    async with real("restapi") as provider:
        block = (await provider.schema()).resources["restapi_object"].block
        assert await provider.validate(Mode.MANAGED, "restapi_object", filled(block))
        config = filled(block, path="/things", data="{}")
        assert not await provider.validate(Mode.MANAGED, "restapi_object", config)


def test_the_generated_code_matches_the_proto_file(tmp_path):
    core = Path(iac_core.__file__).parents[1]
    compiler = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"-o{tmp_path / 'compiled'}"]
    subprocess.run([*compiler, "iac_core/providers/plugin/wire.proto"], cwd=core, check=True)
    (compiled,) = FileDescriptorSet.FromString((tmp_path / "compiled").read_bytes()).file
    for message in compiled.message_type:
        for holder in (message, *message.nested_type):
            for field in holder.field:
                field.ClearField("json_name")
    assert compiled == FileDescriptorProto.FromString(wire_pb2.DESCRIPTOR.serialized_pb)
