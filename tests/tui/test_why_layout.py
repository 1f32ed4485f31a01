"""Why takes the room that a short diff leaves, and never takes the diff's."""

import pytest

from tests.support.app import data

pytestmark = pytest.mark.anyio
SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=str)


def blocks(word):
    tags = "".join(f'key{n:02} = "${{local.word}}-{n}"\n' for n in range(40))
    return (
        f'locals {{ word = "{word}" }}',
        data("long", f"triggers_replace = {{\n{tags}}}"),
        data("short", "input = local.word"),
    )


@pytest.fixture
def edited(folder):
    folder.applied(*blocks("old"))
    folder.write(*blocks("new"))
    return folder


@SIZES
async def test_why_fills_the_room_under_a_short_diff_unasked(edited, size):
    async with edited.opened(size=size) as user:
        await user.sees("key00")
        assert "─ Why" not in user.screen
        await user.goes_to("terraform_data.short")
        await user.sees("Because local.word was edited", "~ input", "~ output")
        await user.goes_to("terraform_data.long")
        await user.no_longer_sees("─ Why")


@SIZES
async def test_why_on_request_leaves_the_diff_readable_and_can_be_closed(edited, size):
    async with edited.opened(size=size) as user:
        await user.press("w")
        await user.sees(
            "Because local.word was edited", "will be destroyed", "terraform_data.short"
        )
        await user.sees("~ id")
        await user.press("w", "j")
        await user.sees("~ input")
        assert "─ Why" not in user.screen
