import asyncio
import time

import pytest

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import DiagnosticError, Severity
from iac_core.hcl.eval.context import FunctionError
from iac_core.providers.plugin import schema_cache
from iac_core.providers.protocol import StoredData
from iac_core.values.json_codec import to_plain
from iac_core.values.model import Unknown
from iac_core.values.paths import Index
from tests.support.providers import applied, deleted, filled, in_loop, plain, planned, running, said
from tests.support.scripted import Scripted

THING = "scripted_thing"


@pytest.mark.parametrize("protocol", [5, 6])
@in_loop
async def test_private_bytes_and_identity_pass_through_an_objects_life(tmp_path, protocol):
    world = Scripted(tmp_path, protocol=protocol, identity_version=0, legacy=True)
    async with running(world.executable, tmp_path) as provider:
        schema = await provider.schema()
        block = schema.resources[THING].block
        assert block.attributes["password"].write_only
        assert block.attributes["secret"].sensitive
        assert ("settings" in block.children) == (protocol == 6)
        assert not await provider.validate_configuration(filled(schema.provider))
        assert not await provider.configure(filled(schema.provider, label="east"), False)
        assert not await provider.validate(Mode.MANAGED, THING, filled(block, name="a"))
        plan = await planned(provider, THING, name="a")
        assert plan.legacy
        assert isinstance(plan.object.value.items["id"], Unknown)
        made = await applied(provider, THING, name="a", rule=[{"port": 80}])
        assert plain(made) == world.objects()["a-1"]
        world.edit("a-1", value="drifted")
        read = await provider.refresh(THING, made.object, None)
        assert plain(read)["value"] == "drifted"
        again = await planned(provider, THING, read.object, name="a", force="new")
        assert again.requires_replace == [("force",)]
        assert again.object.private == b"apply,refresh,plan"
        assert world.calls("plan")[-1]["identity"] == {"id": "a-1"}
        assert plain(await deleted(provider, THING, read.object)) is None
    assert world.calls("validate")[0]["capabilities"] == {
        "write_only": True,
        "deferral_allowed": False,
    }
    assert world.calls("apply")[0]["label"] == "east"


@in_loop
async def test_stored_objects_are_upgraded_moved_and_imported(tmp_path):
    world = Scripted(tmp_path, schema_version=2, identity_version=1)
    stored = StoredData(1, b'{"id": "a-1", "name": "a"}', None, b"kept", b'{"id": "a-1"}')
    async with running(world.executable, tmp_path) as provider:
        upgraded = await provider.upgrade(THING, stored)
        assert plain(upgraded)["zone"] == "upgraded from 1"
        assert upgraded.object.private == b"kept"
        assert len(world.calls("upgrade_identity")) == 1
        by_identity = await provider.import_object(THING, "", upgraded.object.identity)
        assert plain(by_identity)["id"] == "a-1"
        assert plain(await provider.import_object(THING, "b-1", None))["id"] == "b-1"
        moved = await provider.move("scripted_other", "a/b/c", THING, stored)
        assert to_plain(moved.object.identity) == {"id": "a-1"}
        newer = StoredData(2, stored.json, identity=stored.identity, identity_version=2)
        assert "newer provider" in said(await provider.upgrade(THING, newer))


@in_loop
async def test_data_sources_ephemerals_and_functions_answer(tmp_path):
    world = Scripted(tmp_path, protocol=5)
    world.edit("a", value="there")
    async with running(world.executable, tmp_path) as provider:
        schema = await provider.schema()
        query = filled(schema.data_sources[THING].block, name="a")
        assert plain(await provider.read_data(THING, query, None))["value"] == "there"
        lease = filled(schema.ephemeral_resources["scripted_lease"].block, name="l", renew_after=99)
        opened = await provider.open_ephemeral("scripted_lease", lease)
        assert plain(opened)["token"] == "token-of-l"
        assert opened.renew_at > time.time()
        renewed = await provider.renew_ephemeral("scripted_lease", opened.object.private)
        assert not await provider.close_ephemeral("scripted_lease", renewed.object.private)
        assert '"renewals": 1' in world.calls("close", "l")[0]["private"]
        assert provider.call_function("join", ["-", "a", "b"]) == "a-b"
        with pytest.raises(FunctionError, match="separator") as failure:
            provider.call_function("join", [""])
        assert failure.value.argument == 0


@in_loop
async def test_a_providers_complaints_and_mistakes_come_back_as_complaints(tmp_path):
    world = Scripted(tmp_path)
    world.on("plan", "warned", warn="Careful", path=("rule", 0, "port"))
    world.on("plan", "deferred", defer=True)
    world.on("apply", "partial", fail="Half done", partial=True)
    world.on("apply", "misshapen", returns={"tags": 1})
    async with running(world.executable, tmp_path) as provider:
        (warning,) = (await planned(provider, THING, name="warned")).diagnostics
        assert (warning.severity, warning.path) == (Severity.WARNING, ("rule", Index(0), "port"))
        assert "deferred" in said(await planned(provider, THING, name="deferred"))
        partial = await applied(provider, THING, name="partial")
        assert (partial.object.value.items["id"], partial.lost) == ("partial-1", False)
        misshapen = await applied(provider, THING, name="misshapen")
        assert misshapen.lost
        assert "hashicorp/scripted has a bug" in said(misshapen)


@in_loop
async def test_a_crash_shows_the_panic_but_not_the_log_before_it(tmp_path):
    world = Scripted(tmp_path)
    world.on("apply", crash=True)
    async with running(world.executable, tmp_path) as provider:
        crashed = await applied(provider, THING, name="a")
        assert crashed.lost
        assert "hashicorp/scripted exited with status 2" in said(crashed)
        assert "panic: scripted crash" in said(crashed)
        assert "hunter2" not in said(crashed)
        later = await planned(provider, THING, name="b")
        assert later.diagnostics
        assert not later.lost


@in_loop
async def test_stop_ends_the_calls_in_flight(tmp_path):
    world = Scripted(tmp_path)
    world.on("apply", gate="never")
    async with running(world.executable, tmp_path) as provider:
        applying = asyncio.create_task(applied(provider, THING, name="a"))
        await asyncio.to_thread(world.wait_for, "apply")
        await provider.stop()
        assert "Stopped" in said(await applying)


@in_loop
async def test_neither_noise_nor_size_blocks_a_call(tmp_path):
    world = Scripted(tmp_path)
    world.on("function", prints=20 << 20)
    async with running(world.executable, tmp_path) as provider:
        assert len(provider.call_function("join", ["-", "x" * (5 << 20)])) == 5 << 20
        plan = await planned(provider, THING, name="a", value="x" * (5 << 20))
        assert len(plain(plan)["value"]) == 5 << 20


@pytest.mark.parametrize(("optional", "questions"), [(True, 1), (False, 2)])
@in_loop
async def test_a_cached_schema_is_asked_for_again_only_if_the_provider_needs_that(
    tmp_path, optional, questions
):
    world = Scripted(tmp_path, schema_optional=optional, large_schema=True)
    for _ in range(2):
        schema_cache._by_digest.clear()
        async with running(world.executable, tmp_path, checksum=str(tmp_path)) as provider:
            plans = await asyncio.gather(*(planned(provider, THING, name=n) for n in "abc"))
            assert [plain(plan)["name"] for plan in plans] == list("abc")
    assert len(world.calls("schema")) == questions


@in_loop
@pytest.mark.parametrize(("is_large", "questions"), [(True, 1), (False, 3)])
async def test_processes_that_start_together_share_a_schema_only_by_the_cache(
    tmp_path, is_large, questions
):
    async def types():
        async with running(world.executable, tmp_path, checksum=str(tmp_path)) as provider:
            return (await provider.schema()).resources

    world = Scripted(tmp_path, large_schema=is_large)
    assert all(THING in each for each in await asyncio.gather(types(), types(), types()))
    assert len(world.calls("schema")) == questions


@in_loop
async def test_a_schema_with_errors_is_refused_and_not_cached(tmp_path):
    world = Scripted(tmp_path)
    world.on("schema", fail="Broken", times=1)
    with pytest.raises(DiagnosticError, match="Broken"):
        async with running(world.executable, tmp_path, checksum=str(tmp_path)):
            pass
    async with running(world.executable, tmp_path, checksum=str(tmp_path)) as provider:
        assert THING in (await provider.schema()).resources
