import base64
import gzip
import json
import random
from urllib.parse import quote_plus

import pytest

from iac_core.diagnostics import Diagnostic, Range, Severity, Source
from iac_core.masking.secrets import MASK, Secrets
from iac_core.values.encoded import MAX_BYTES, decoded
from iac_core.values.model import EPHEMERAL, Marked
from tests.support.changes import secret, value


def knowing(*texts):
    secrets = Secrets()
    for text in texts:
        secrets.add(text)
    return secrets


def test_only_marked_parts_of_a_value_become_secrets():
    secrets = Secrets()
    secrets.collect(
        value(
            {
                "a": "visible",
                "b": secret({"c": ["nested", 1234567]}),
                "d": Marked("passing", EPHEMERAL),
            }
        )
    )
    assert secrets.mask("visible nested 1234567 passing") == f"visible {MASK} {MASK} {MASK}"


def test_text_of_fewer_than_six_characters_is_too_common_to_mask():
    assert knowing("admin", "admin1").mask("admin, admin1") == f"admin, {MASK}"


@pytest.mark.parametrize("others", [0, 500])
def test_overlapping_secrets_leave_nothing_between_them(others):
    secrets = knowing("abcdefgh", "efghijkl", "aaaaaa", *(f"other-{n}" for n in range(others)))
    assert secrets.mask("<abcdefghijkl> <aaaaaaaaaaaaaaa>") == f"<{MASK}> <{MASK}>"


def test_the_search_for_few_secrets_and_the_scan_for_many_agree():
    chance = random.Random(1)
    texts = ["".join(chance.choices("ab", k=chance.randint(6, 9))) for _ in range(4)]
    few, many = knowing(*texts), knowing(*texts, *(f"other-{n}" for n in range(500)))
    samples = ["".join(chance.choices("ab", k=60)) for _ in range(200)]
    assert any(map(few.holds, samples))
    assert [few.find(text) for text in samples] == [many.find(text) for text in samples]


@pytest.mark.parametrize("spell", [json.dumps, quote_plus, lambda text: text.splitlines()[1]])
def test_a_secret_is_masked_when_quoted_or_split_into_lines(spell):
    text = 'top "part"\nbottom/part'
    assert "part" not in knowing(text).mask(spell(text))


@pytest.mark.parametrize("before", ["", "x", "xy"])
def test_a_secret_is_masked_inside_base64_at_any_alignment(before):
    assert knowing("hunter-two").holds(base64.b64encode(f"{before}hunter-two!".encode()).decode())


def test_what_a_secret_in_base64_decodes_to_is_secret():
    assert knowing(base64.b64encode(b"the inside").decode()).holds("see the inside")


def test_gzip_that_expands_past_the_limit_is_not_decoded():
    def packed(size):
        return base64.b64encode(gzip.compress(b"a" * size, 1)).decode()

    assert decoded(packed(10)).text == "a" * 10
    assert decoded(packed(MAX_BYTES + 1)) is None


def test_a_diagnostic_is_masked_in_its_text_and_its_source_line():
    source = Source("main.tf", 'a = 1\npassword = "hunter-two" + 1\n')
    place = Range(source, 30, 31)
    masked = knowing("hunter-two").mask_diagnostic(
        Diagnostic(
            Severity.ERROR,
            "Bad hunter-two",
            "It is hunter-two.",
            place,
            'a.b["hunter-two"]',
            (("var.x", '"hunter-two"'),),
            ((place, "hunter-two"),),
        )
    )
    assert "hunter" not in repr(masked) + masked.related[0][0].source.text
    assert masked.range.source.line(2) == 'password = "**********" + 1'
    assert masked.range.text == "+"
