"""Rare corners of numbers, encodings, YAML and patterns. The results are OpenTofu 1.11.5's."""

import pytest

from tests.support.hcl import value

CORNERS = [
    (
        '"${-0} ${0 * -1} ${0 / -5} ${-0 - 0} ${-0 * 1.5} ${-0 % 5} ${1 / -0}"',
        "-0 -0 -0 -0 -0 -0 -Inf",
    ),
    ('"${-0 + 0} ${0 - 0} ${-(-0)} ${-5 % 5} ${-0 * -1} ${-0 % -5} ${-0 + 2}"', "0 0 0 0 0 0 2"),
    ('"${ceil(-0.5)} ${ceil(0)} ${floor(-0)} ${abs(-0)} ${signum(-0)}"', "0 0 0 0 0"),
    ('format("%v %d %.1f %s", -0, -0, -0, jsonencode(jsondecode("-0.0")))', "-0 0 -0.0 -0"),
    ('"${-0 == 0} ${-0 < 0} ${["a"][-0]} ${element(["b"], -0)}"', "true false a b"),
    ('textdecodebase64("rr4=", "KOI8-U")', "\u045e\u040e"),
    ('textencodebase64("\\u05ba", "windows-1255")', "yg=="),
    ('textencodebase64("[a^]", "IBM1047")', "rYFfvQ=="),
    ('textencodebase64("\\u20ac\\u3473\\u4e2d", "GBK")', "gP5V1tA="),
    ('textdecodebase64("gKOg1tA=", "GB18030")', "\u20ac\u3000\u4e2d"),
    (
        "jsonencode(yamldecode(\"[.5p1, 1.5p1, a:, 'b:,', {c:, d: 1}]\"))",
        '[1,"1.5p1","a:","b:,",{"c:":null,"d":1}]',
    ),
    (r"""join("|", yamldecode("- é\\'\n- \"a\\'b\\\\'\"\n- 'c\\'"))""", "é\\'|a'b\\'|c\\"),
    ('regex("(?P<n>x)(?P<n>y)", "xy").n', "y"),
    ('replace("xy", "/(?P<n>x)|(?P<n>y)/", "<$n>")', "<x><y>"),
    (r'replace("a1\u02b0", "/\\p{LC}/", "_")', "_1\u02b0"),
    (r'replace("a1b", "/[\\P{LC}b]/", "_")', "a__"),
    (r'replace("a\u0378\t", "/\\p{Cn}/", "_")', "a_\t"),
    (r'replace("a\u0378\t", "/\\p{C}/", "_")', "a__"),
    (r'replace("a\u0378", "/\\p{Assigned}/", "_")', "_\u0378"),
    ('{ a\u309b = "voiced" }.a\u309b', "voiced"),
]


@pytest.mark.parametrize(("text", "expected"), CORNERS)
def test_a_corner_gives_what_opentofu_gives(text, expected):
    assert value(text) == expected
