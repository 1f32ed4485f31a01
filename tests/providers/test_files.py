import asyncio
import hashlib

import pytest

from iac_core.addresses.resources import Mode
from iac_core.providers.builtin.files import FilesProvider
from tests.support.providers import applied, deleted, filled, in_loop, plain, planned, said

FILE, FOLDER = "files_file", "files_folder"


@pytest.fixture
def provider(tmp_path):
    return FilesProvider(tmp_path)


@in_loop
async def test_a_file_is_made_refreshed_updated_and_deleted(provider, tmp_path):
    path = tmp_path / "a/b"
    made = await applied(provider, FILE, path="a/b", content="one\r\n", mode="0600")
    assert plain(made)["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert plain(await provider.refresh(FILE, made.object, None)) == plain(made)
    path.write_text("drift")
    read = await provider.refresh(FILE, made.object, None)
    assert plain(read)["content"] == "drift"
    assert (await planned(provider, FILE, read.object, path="c", content="")).requires_replace
    updated = await applied(provider, FILE, read.object, path="a/b", content="two", mode="0640")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("two", 0o640)
    assert plain(await deleted(provider, FILE, updated.object)) is None
    assert list(path.parent.iterdir()) == []
    assert plain(await provider.refresh(FILE, updated.object, None)) is None


@in_loop
async def test_what_exists_is_imported_and_never_overwritten(provider, tmp_path):
    (tmp_path / "mine").write_text("precious")
    assert "import it" in said(await applied(provider, FILE, path="mine", content="x"))
    assert "import it" in said(await applied(provider, FOLDER, path="."))
    found = await provider.import_object(FILE, "mine", None)
    assert plain(await provider.refresh(FILE, found.object, None))["content"] == "precious"


@in_loop
async def test_what_changed_since_the_plan_is_kept(provider, tmp_path):
    made = await applied(provider, FILE, path="a", content="one")
    (tmp_path / "a").write_text("precious")
    assert "Plan again" in said(await applied(provider, FILE, made.object, path="a", content="x"))
    refused = await deleted(provider, FILE, made.object)
    assert refused.diagnostics
    assert refused.object.value == made.object.value
    assert (tmp_path / "a").read_text() == "precious"


@in_loop
async def test_a_folder_is_deleted_only_when_empty(provider, tmp_path):
    made = await applied(provider, FOLDER, path="d", mode="0750")
    assert plain(await provider.refresh(FOLDER, made.object, None))["mode"] == "0750"
    (tmp_path / "d/mine").touch()
    assert "not managed" in said(await deleted(provider, FOLDER, made.object))
    (tmp_path / "d/mine").unlink()
    assert plain(await deleted(provider, FOLDER, made.object)) is None


@in_loop
async def test_a_link_is_read_as_data_but_not_managed(provider, tmp_path):
    (tmp_path / "target").write_text("text")
    (tmp_path / "link").symlink_to("target")
    block = (await provider.schema()).data_sources[FILE].block
    assert (
        plain(await provider.read_data(FILE, filled(block, path="link"), None))["content"] == "text"
    )
    found = await provider.import_object(FILE, "link", None)
    assert "not a regular file" in said(await provider.refresh(FILE, found.object, None))


@pytest.mark.parametrize("given", [{"mode": "644"}, {"mode": "0044"}, {"path": ""}])
@in_loop
async def test_bad_arguments_are_pointed_at(provider, given):
    config = filled((await provider.schema()).resources[FILE].block, **{"path": "a"} | given)
    (message,) = await provider.validate(Mode.MANAGED, FILE, config)
    assert message.path == tuple(given)


@in_loop
async def test_stop_ends_a_delayed_change_before_it_touches_anything(provider, tmp_path):
    arguments = (await provider.schema()).provider
    assert await provider.configure(filled(arguments, delay=-1), False)
    assert not await provider.configure(filled(arguments, delay=600), False)
    change = asyncio.create_task(applied(provider, FILE, path="a", content=""))
    await asyncio.sleep(0)
    await provider.stop()
    assert "stopped" in said(await change)
    assert not (tmp_path / "a").exists()
