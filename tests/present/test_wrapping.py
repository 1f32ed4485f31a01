import re

import pytest
from rich.cells import cell_len

from iac_tui.present.text.fitting import clip, last_steps, spread
from iac_tui.present.text.lines import Role, Span, plain
from iac_tui.present.text.wrapping import wrap

CHANGE = (
    Span('~ engine = "mysql"'),
    Span(" → ", Role.MUTED),
    Span("(known after apply)", Role.UNKNOWN),
    Span("  # ", Role.MUTED),
    Span("forces replacement", Role.REPLACE),
)


def rows(line, width):
    return [plain(row).rstrip() for row in wrap(line, width)]


@pytest.mark.parametrize("width", range(24, 62))
def test_a_phrase_stays_whole_and_with_its_sign(width):
    text = "\n".join(rows(CHANGE, width))
    assert "→ (known after apply)" in text
    assert "# forces replacement" in text


def test_later_lines_stand_clear_of_a_label():
    line = Span("Needs  ", Role.MUTED), Span("first, second, third")
    assert rows(line, 22) == ["Needs  first, second,", "       third"]


def test_a_word_is_split_only_if_no_line_can_hold_it():
    assert rows((Span("at abcdefghij"),), 11) == ["at", "abcdefghij"]
    assert rows((Span("at abcdefghijklmn"),), 11) == ["at abcdefgh", "ijklmn"]


@pytest.mark.parametrize("text", ["東京", "cafe\u0301", "สวัสดี", "हिंदी", "⚠\ufe0f", "👍🏽"])
def test_a_row_is_as_wide_as_the_screen_draws_it(text):
    assert cell_len(plain(spread((Span(text),), (Span("note"),), 20))) == 20


@pytest.mark.parametrize(
    ("width", "shown"),
    [(30, 'module.a["x.y"].file.b'), (20, '…a["x.y"].file.b'), (12, "…file.b"), (0, "file.b")],
)
def test_an_address_is_shortened_by_whole_steps(width, shown):
    assert last_steps('module.a["x.y"].file.b', width) == shown


@pytest.mark.parametrize("width", range(1, 60))
def test_a_clipped_address_keeps_the_key_of_its_module(width):
    text = plain(clip((Span('module.service["東京"].module.role[0].aws_iam_policy.this'),), width))
    assert cell_len(text) <= width
    assert width < 21 or ('["東京"]' in text and text.endswith("this"))


@pytest.mark.parametrize(
    "text",
    [
        "aws_s3_bucket_public_access_block.main",
        'module.site["www"].aws_s3_bucket_policy.main',
        "module.eks.module.kms.aws_kms_alias.this[0]",
        "modules/service/main.tf:12",
        "refreshed just now",
    ],
)
def test_no_word_is_cut_in_the_middle(text):
    words = set(re.findall("[a-z0-9]+", text))
    for width in range(10, len(text)):
        clipped = plain(clip((Span(text),), width))
        assert cell_len(clipped) <= width
        assert set() < set(re.findall("[a-z0-9]+", clipped)) <= words, clipped


def test_a_sentence_loses_its_end_and_a_lone_word_its_last_letters():
    assert plain(clip((Span("each needs what leads down to it"),), 19)) == "each needs what…"
    assert plain(clip((Span("production"),), 8)) == "product…"


def test_a_long_name_is_cut_at_a_capital_and_no_separator_touches_the_ellipsis():
    address = 'aws_iam_role_policy_attachment.this["AmazonEC2ContainerRegistryReadOnly"]'
    assert plain(clip((Span(address),), 48)) == 'aws_iam_role…EC2ContainerRegistryReadOnly"]'
