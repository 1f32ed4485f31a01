"""Rules that are easy to get wrong in Python. Each expected answer is OpenTofu's."""

import pytest

from tests.fuzzers.expressions.answers import our_answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ('upper("ßŉﬁᾀǅ")', '"ßŉﬁᾈǄ"'),
        ('lower("İẞΣ")', '"ißσ"'),
        ('title("ǆa éa a\'b a_b 1a")', '"ǅa Éa A\'B A_b 1a"'),
    ],
)
def test_case_is_mapped_one_character_for_one(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ('length("🇫🇷e\\u0301\\r\\n")', "3"),
        ('length("क्षि")', "2"),
        ('strrev("a🇫🇷b")', '"b🇫🇷a"'),
        ('substr("a🇫🇷bc", -3, 2)', '"🇫🇷b"'),
        ('substr("abc", -2, 0)', '"bc"'),
        ('join("", ["e", "\\u0301"]) == "é"', "true"),
        ('trimspace("\\u001c a\\u3000")', '"\\u001c a"'),
    ],
)
def test_text_is_counted_in_graphemes_and_stays_normalised(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ('format("%v %v %v", 1e5, 1e6, 0.00001)', '"100000 1e+06 1e-05"'),
        ('format("%5t|%-05d|%05s|%-05s", true, 1, "a", "a")', '"true|1    |0000a|a0000"'),
        ('format("%+.0e|%#x|%#o|%#v", 0, 255, 8, "a")', '"+0e+00|0xff|010|\\"a\\""'),
        ('format("%.2f %.2f %.0f", 0.125, 0.375, 2.5)', '"0.12 0.38 2"'),
        ('format("%.3g %G", 1234.5, 1e-7)', '"1.23e+03 1E-07"'),
        ('format("%[2]s %[1]q %s", "<", "b")', '"b \\"\\\\u003c\\" b"'),
        ('format("%.1s|%.0s", "🇫🇷x", "ab")', '"🇫🇷|ab"'),
        ('format("%d", 1.5)', "fails"),
        ('format("%s", 1, 2)', "fails"),
        ('format("100%")', "fails"),
        (
            'formatlist("%s%s", ["a", local.unknown], "!")',
            'list(string)["a!", unknown(string, not null)]',
        ),
    ],
)
def test_format_follows_go(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("tostring(pow(1.37, 0.043))", '"1.0136288999606433"'),
        ("tostring(pow(7.5, -2.7))", '"0.004338449922140226"'),
        ("tostring(pow(10, -9))", '"0.000000001"'),
        ("tostring(log(1000, 10))", '"2.9999999999999996"'),
        ("tostring(pow(3, 40))", '"12157665459056929000"'),
        ("tostring(pow(2, 64) - 1)", '"18446744073709551615"'),
        ('format("%d", pow(2, 64))', '"18446744073709551616"'),
        ("pow(2, 64) == 18446744073709551616", "true"),
        ("pow(-8, 0.5)", "fails"),
    ],
)
def test_powers_and_logarithms_round_as_in_go(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ('regexall("a*", "baéa")', 'list(string)["", "a", "a"]'),
        ('replace("aé", "/\\\\B/", "-")', '"aé-"'),
        ('replace("ab", "/(?P<x>a)(b)/", "$2$${x}$1x$$")', '"ba$"'),
        ('regex("(a)|(b)", "b")', '[null(string), "b"]'),
        ('regex("(?=a)", "a")', "fails"),
        (r'regex("\\p{ASCII}+", "abé")', '"ab"'),
        (r'regex("[x\\P{ASCII}]+", "axé")', '"xé"'),
        (r'regex("[[:digit:]\\p{ASCII}]+", "a1é")', '"a1"'),
        ('regex("\\\\C", "a")', "fails"),
    ],
)
def test_patterns_are_re2_and_step_by_character(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        (
            'jsonencode({ b = "<&>\\u2028", a = [1e21, null] })',
            '"{\\"a\\":[1000000000000000000000,null],\\"b\\":\\"\\\\u003c\\\\u0026\\\\u003e\\\\u2028\\"}"',
        ),
        ('jsondecode("\\"\\\\udc00\\\\ud83d\\\\ude00\\\\\\\\ud800\\"")', '"�😀\\\\ud800"'),
        ('jsondecode("{\\"a\\":1,\\"a\\":2}")', '{"a": 2}'),
        ('jsondecode("{\\"a\\":1,\\"a\\":\\"x\\"}")', "fails"),
        ('jsondecode("{}}")', "{}"),
        ('jsondecode("1 2")', "fails"),
        ('jsondecode("NaN")', "fails"),
    ],
)
def test_json_is_read_and_written_as_in_go(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("yamlencode(1)", '"1\\n...\\n"'),
        (
            'yamlencode({ a = "x\\n\\n", b = [[], { c = "😀" }] })',
            '"\\"a\\": |+\\n  x\\n\\n\\"b\\":\\n- []\\n- \\"c\\": \\"\\\\U0001F600\\"\\n"',
        ),
        ('yamlencode("x\\n\\n")', '"|+\\n  x\\n\\n"'),
        ('yamlencode("\\ufeffa\\n")', '"\\"\\\\uFEFF\\\\x61\\\\n\\"\\n"'),
        (
            "yamldecode(\"[n, 017, 0x1F, 1_0, 2001-2-3, '1', ~]\")",
            '[false, 17, 31, "1_0", "2001-02-03T00:00:00Z", "1", null(any)]',
        ),
        ('yamldecode("b: 2\\n<<: {b: 1}")', '{"b": 1}'),
        ('yamldecode("a: |-\\n 12")', '{"a": "12"}'),
        ('yamldecode("<<: [1]")', "fails"),
        ('yamldecode("<<: [{a: 1}, {a: 2}]")', '{"a": 2}'),
        ('yamldecode("")', "fails"),
    ],
)
def test_yaml_is_read_and_written_as_in_opentofu(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ('cidrhost("010.1.2.3/016", -2)', '"10.1.255.254"'),
        ('cidrsubnet("fd00::/8", 100, 1e25)', '"fd00:84:5951:6140:1484:a000::/108"'),
        ('cidrsubnet("10.0.0.0/16", -1, 0)', '"10.0.0.0/15"'),
        (
            'cidrsubnets("10.0.0.0/16", 8, 2, 8)',
            'list(string)["10.0.0.0/24", "10.0.64.0/18", "10.0.128.0/24"]',
        ),
        ('cidrsubnets("0.0.0.0/0", 1)', "fails"),
        ('cidrcontains("::ffff:10.0.0.0/104", "10.1.1.1")', "true"),
    ],
)
def test_prefixes_follow_opentofu(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ('timeadd("0000-01-01T00:00:00Z", "-1h")', '"-0001-12-31T23:00:00Z"'),
        ('timeadd("9999-12-31T23:00:00+01:30", "2h")', '"10000-01-01T01:00:00+01:30"'),
        ('timecmp("2024-01-01T00:00:00.000000001Z", "2024-01-01T00:00:00Z")', "1"),
        ("formatdate(\"EEE 'o''c' H aa ZZZ\", \"0000-03-01T00:00:00Z\")", '"Wed o\'c 12 am UTC"'),
    ],
)
def test_time_goes_beyond_the_years_of_python(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("concat([sensitive(1)], [2])", "[sensitive(1), 2]"),
        ("concat(sensitive([1]), [2])", "sensitive([1, 2])"),
        ("distinct([sensitive(1), 2])", "sensitive(list(number)[1, 2])"),
        ("length([sensitive(1)])", "1"),
        ('lookup({ a = 1 }, "a", sensitive(2))', "1"),
        ("merge({ a = sensitive(1) }, sensitive(null))", '{"a": sensitive(1)}'),
        ('zipmap([sensitive("a")], [1])', 'sensitive({"a": 1})'),
        ("flatten([sensitive([1]), sensitive(2)])", "sensitive([1, 2])"),
        ("tostring(sensitive(local.unknown))", "unknown(string)"),
        (
            "ephemeralasnull([var.ephemeral, sensitive(var.ephemeral), 1])",
            "[null(string), sensitive(null(string)), 1]",
        ),
    ],
)
def test_marks_end_up_where_opentofu_puts_them(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ('format("id-%s", local.unknown)', 'unknown(string, not null, starts "id-")'),
        ("jsonencode([local.unknown])", 'unknown(string, not null, starts "[")'),
        ('length("ab-${local.unknown}")', "unknown(number, not null, >= 3)"),
        ('startswith("ab-${local.unknown}", "ax")', "false"),
        ('sort(["a", local.unknown])', "list(string)[unknown(string), unknown(string)]"),
        ('contains(["a", local.unknown], "a")', "true"),
        ("keys(tobool(local.unknown) ? { a = 1 } : { a = 2 })", '["a"]'),
        ("concat(toset([1]), jsondecode(local.unknown))", "unknown(any)"),
    ],
)
def test_unknown_results_keep_what_is_certain(expression, answer, tmp_path):
    assert our_answer(expression, tmp_path) == answer
