import pytest

from tests.support.hcl import refusal, value


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("{ a = { b = [1] } } : { a = { b = 1 } }", ["a.b in the true", "a.b in the false"]),
        ("{} : { x = { n = [1] }, y = { n = 1 } }", ["x.n in the false", "y.n in the false"]),
        ('[{ "k 1" = 1 }, { "k 1" = {} }] : []', ['[0]["k 1"] in the true', '[1]["k 1"] in the']),
        ("tolist([{ n = 1 }]) : [{ n = [] }]", ["[*].n in the true", "[0].n in the false"]),
        ("{ a = 1, b = [] } : { a = 1 }", ['only one has the attribute "b"']),
        ("[] : 1", ["the true result is a tuple, and the false result is a number"]),
    ],
)
def test_a_conditional_names_the_paths_whose_types_clash(text, places):
    detail = refusal(value, f"true ? {text}").detail
    assert [place for place in places if place not in detail] == []


def test_a_clash_names_no_key_of_a_secret():
    detail = refusal(value, "true ? sensitive({ hunter = 1, two = [] }) : {}").detail
    assert "hunter" not in detail
    assert "is a tuple" in detail
