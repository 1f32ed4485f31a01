"""Finding the objects that no root manages, and importing many of them in one draft."""

import pytest

from iac_tui.preferences import Preferences
from tests.support.app import User, make_app
from tests.support.bench import thing
from tests.support.command import iac_tui
from tests.support.pictures import hold_still
from tests.support.scripted import Scripted

pytestmark = pytest.mark.anyio

PART = "scripted_thing_part"
SECRET = "hunter-two-x"


@pytest.fixture
def world(folder, tmp_path):
    world = Scripted(tmp_path / "provider", lists=True, identity_version=0)
    folder.write(thing("ours"))
    for words in ["init", f"-plugin-dir={world.plugin_dir}"], ["apply", "-auto-approve"]:
        assert iac_tui(folder.path, *words).code == 0
    world.edit("db-0a1b2c3d4e", name="orders", secret=SECRET)
    world.edit("web", name="[b]web[/b]", value="db-0a1b2c3d4e")
    world.edit("backup", of="orders")
    world.edit("alarm", of="ours")
    return world


def imported(folder):
    text = (folder.path / "imported.tf").read_text()
    return [line.split()[-1] for line in text.splitlines() if line.startswith("  to ")]


async def listed(user):
    await user.press("D")
    await user.sees("4 objects to adopt, 1 managed", "Listing done")


async def test_four_keys_give_a_plan_that_imports_everything(folder, world):
    async with folder.opened() as user:
        await listed(user)
        await user.press("a", "i")
        await user.sees("Will be imported with no changes", "4 to import")
        assert SECRET not in user.screen
        await user.press("ctrl+s")
        await user.sees("← scripted_thing.orders")
        await user.settles()
        await user.approves()
        await user.until(lambda: folder.stored() > {"orders", "b_web_b", "backup", "alarm"})
    text = (folder.path / "imported.tf").read_text()
    assert "scripted_thing.orders.id" in text
    assert SECRET not in text
    assert world.changes() == ["create ours"]


async def test_picking_an_object_offers_its_children_and_one_left_out_is_mentioned(folder, world):
    async with folder.opened() as user:
        await listed(user)
        await user.press("slash", *"orders", "enter", "j", "space")
        await user.sees(f"[x] {PART}  backup", "2 picked")
        assert "web" not in user.screen
        await user.press("j", "space", "i")
        await user.sees("Related objects were not imported", f"{PART} backup")
        await user.press("ctrl+s")
        await user.sees("← scripted_thing.orders")
    assert imported(folder) == ["scripted_thing.orders"]


async def test_a_discarded_draft_goes_back_to_what_was_picked(folder, world):
    async with folder.opened() as user:
        await listed(user)
        await user.press("i")
        await user.sees("Pick objects first")
        await user.press("a", "i")
        await user.sees("Will be imported with no changes")
        await user.press("escape")
        await user.sees("4 picked")
        await user.press("escape")
        await user.sees("No changes")
    assert not (folder.path / "imported.tf").exists()


async def test_objects_can_be_imported_while_a_type_is_still_being_listed(folder, world):
    world.on("list", PART, gate="never", times=2)
    async with folder.opened() as user:
        await user.press("D")
        await user.sees("4 objects to adopt", "Listing 1 more type")
        await user.press("a", "i")
        await user.sees("Will be imported with no changes", "4 to import")


async def test_an_object_that_cannot_be_imported_is_named_beside_the_draft(folder, world):
    async with folder.opened() as user:
        await listed(user)
        world.remove("web")
        await user.press("a", "i")
        await user.sees("3 to import", "No code was written for 1 object", "[b]web[/b]")


async def test_a_root_with_nothing_to_list_says_so(folder):
    folder.applied('resource "terraform_data" "a" {}')
    async with folder.opened() as user:
        await user.press("D")
        await user.sees("Listing FAILED", "Import each by its id")


async def test_the_form_says_what_identifies_a_type_that_cannot_be_listed(folder, world):
    async with folder.opened() as user:
        await user.press("i", *"other")
        await user.sees("scripted_other")
        await user.press("enter")
        await user.sees("scripted_other cannot be listed. It is identified by id.")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
@pytest.mark.parametrize("screen", ["tree", "draft"])
def test_picture(folder, world, snap_compare, screen, size):
    world.on("list", PART, fail="Access denied")
    app = make_app(folder.path, preferences=Preferences())

    async def prepare(pilot):
        user = User(pilot)
        await user.settles()
        await listed(user)
        await user.press("G", "enter", "g", "enter", "j", "j", "j", "enter", "k", "space")
        if screen == "draft":
            await user.press("i")
            await user.sees("Will be imported with no changes")
        await hold_still(user)

    try:
        assert snap_compare(app, terminal_size=size, run_before=prepare)
    finally:
        app.session.runtime.close()
