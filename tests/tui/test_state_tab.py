import pytest

from tests.support.app import data
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio

SECRET = "correct-horse"
BLOCKS = (
    data("key", f'triggers_replace = sensitive("{SECRET}")'),
    data("web", 'count = 2\ninput = "port-${80 + count.index}"\ndepends_on = [terraform_data.key]'),
    'output "token" {\n value = terraform_data.key.triggers_replace\n sensitive = true\n}',
)


@pytest.fixture
def stored(folder):
    folder.applied(*BLOCKS)
    return folder


def backups(folder):
    return list(folder.path.glob("terraform.tfstate.*.backup"))


async def test_secrets_are_masked_even_from_search_until_revealed(stored):
    async with stored.opened() as user:
        await user.press("3")
        await user.sees("needed by terraform_data.web", "(sensitive value)", "3 objects")
        assert SECRET not in user.screen
        await user.press("v")
        await user.sees(SECRET)
        await user.press("escape", "G")
        await user.sees("token = (sensitive value)")
        assert SECRET not in user.screen
        await user.press("slash", *"horse")
        await user.sees("Nothing matches")
        await user.press("escape", "slash", *"port-81", "enter")
        await user.sees("terraform_data.web[1]", "depends on terraform_data.key")
        assert "web[0]" not in user.screen


async def test_forgetting_names_each_object_asks_and_backs_up(stored):
    before = (stored.path / "terraform.tfstate").read_text()
    async with stored.opened() as user:
        await user.press("3")
        await user.sees("3 objects")
        await user.press("j", "D")
        await user.sees("Forget 2 objects in workspace default?", "web[0]", "web[1]")
        await user.press("enter", "escape")
        assert (stored.stored(), backups(stored)) == ({"key", "web"}, [])
        await user.press("D", "y")
        await user.sees("1 object ·", "+2")
    assert stored.stored() == {"key"}
    assert [path.read_text() for path in backups(stored)] == [before]


async def test_forgetting_a_data_source_does_not_promise_a_new_object(folder):
    folder.write('{"version": 4, "lineage": "l", "serial": 1}', name="other.tfstate")
    settings = 'backend = "local"\nconfig = { path = "other.tfstate" }'
    folder.applied(f'data "terraform_remote_state" "other" {{\n{settings}\n}}')
    async with folder.opened() as user:
        await user.press("3")
        await user.sees("1 object ·")
        await user.press("D")
        await user.sees("Forget 1 object", "reads it again")


async def test_an_edit_of_a_protected_root_takes_its_name(stored):
    stored.write('[roots.prod]\npath = "."\nprotected = true', name="iac-tui.toml")
    async with stored.opened() as user:
        await user.press("3")
        await user.sees("3 objects")
        await user.press("j", "D")
        await user.sees("Forget 2 objects", "Type prod to continue")
        await user.press("y", "enter")
        assert "Forget 2 objects" in user.screen
        await user.press(*"prod", "enter")
        await user.sees("1 object ·", "+2")
    assert stored.stored() == {"key"}


async def test_a_move_is_checked_before_it_is_confirmed(stored):
    async with stored.opened() as user:
        await user.press("3")
        await user.sees("3 objects")
        await user.press("M", "enter")
        await user.sees("already has")
        await user.press("s", "enter")
        await user.sees("terraform_data.key → terraform_data.keys")
        await user.press("y")
        await user.sees("▌  terraform_data.keys")
    assert stored.stored() == {"keys", "web"}


async def test_taint_goes_on_and_is_cleared_by_the_apply_that_the_tab_follows(stored):
    async with stored.opened() as user:
        await user.press("3")
        await user.sees("3 objects")
        await user.press("t", "y")
        await user.sees("tainted: the next apply", "±1")
        await user.settles()
        await user.press("1")
        await user.approves()
        await user.press("3")
        await user.no_longer_sees("tainted:")
        await user.sees("3 objects")


async def test_an_edit_is_refused_once_the_state_has_moved_on(stored):
    async with stored.opened() as user:
        await user.press("3")
        await user.sees("3 objects")
        await user.press("D")
        iac_tui(stored.path, "state", "rm", "terraform_data.web[1]")
        await user.press("y")
        await user.sees("Forget FAILED", "The state has changed")
    assert stored.stored() == {"key", "web"}


async def test_plan_only_looks(stored):
    async with stored.opened("plan") as user:
        await user.press("3")
        await user.sees("3 objects")
        await user.press("D", "t", "M")
        assert "3 objects" in user.screen
        assert "Forget" not in user.screen


async def test_an_empty_state_and_a_damaged_one_say_so(folder):
    folder.write(data("a"))
    async with folder.opened() as user:
        await user.press("3")
        await user.sees("The state is empty")
        folder.write("{", name="terraform.tfstate")
        await user.does("1", "p")
        await user.press("3")
        await user.sees("Error:", "terraform.tfstate")
