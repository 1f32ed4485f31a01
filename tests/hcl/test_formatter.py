"""The formatter gives OpenTofu's bytes, keeps the meaning, and is stable."""

import random

import pytest

from iac_core.diagnostics import Source, raising
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.syntax.files import parse_file
from iac_core.hcl.write.formatter import format_file, lay_out
from tests.fuzzers.fmt.disturbing import disturbed
from tests.support import peers

AS_OPENTOFU = {
    "operators": ("a=1+2*-3- -4\nb=!c&&d?-1:e\n", "a = 1 + 2 * -3 - -4\nb = !c && d ? -1 : e\n"),
    "calls": ("a=p :: q :: f (x [0] . y ,z ...)\n", "a = p::q::f(x[0].y, z...)\n"),
    "loops": ("a={for k in[1]:k=>-k...}\n", "a = { for k in [1] : k => - k... }\n"),
    "templates": ('a="${ {b=1}.b }%{ if c ~}%{endif }"', 'a = "${ { b = 1 }.b}%{if c~}%{endif}"'),
    "an open bracket ends a column": ("a=1\nbbb=[\n1]\ncc=2\n", "a = 1\nbbb = [\n1]\ncc = 2\n"),
    "one step for many brackets": ("a=f([{\nb=1\n}])\n", "a = f([{\n  b = 1\n}])\n"),
    "comments": ("a=1 # x \nbb=22// y\n\t# z\n", "a  = 1  # x \nbb = 22 // y\n# z\n"),
    "heredocs": ("a=<<-E\n\t${ b }  c \n E\nbb=1\n", "a  = <<-E\n\t${b}  c \n E\nbb = 1\n"),
    "a marker after a sequence": ("a=<<E\n${b}E\nc=1\nE\n", "a = <<E\n${b}E\nc=1\nE\n"),
    "wide and combining": ("店舗=1\ne\u0301=2\nabc=3\n", "店舗  = 1\ne\u0301   = 2\nabc = 3\n"),
    "a mark after a quote": ('a="\u0301" # x\nb=1 # y\n', 'a = "\u0301" # x\nb = 1   # y\n'),
    "CRLF": ("b {\r\na=1 # c\r\n \r\n}\r\n", "b {\r\n  a = 1 # c\r\n\r\n}\r\n"),
    "a byte-order mark": ("\ufeffa=1\n", "a = 1\n"),
    "only a byte-order mark": ("\ufeff", "   "),
    "no final newline": ("a=1\t", "a = 1 "),
    "interpolation only": ('a="${f("${b}")}"\nc="${d}${e}"\n', 'a = f("${b}")\nc = "${d}${e}"\n'),
    "interpolation of lines": ('a="${\nb\n?1:2\n}"\n', "a = (b\n? 1 : 2)\n"),
    "interpolation with a comment": ('a="${b # c\n}" # d\n', "a = b # c\n# d\n"),
    "inner interpolation": ('a=["${b}"]\nc={d="${e}"}\n', 'a = ["${b}"]\nc = { d = "${e}" }\n'),
    "legacy types": (
        'variable a { type="list" }\nvariable b { type=set }\noutput c { type="map" }\n',
        'variable "a" { type = list(string) }\nvariable "b" { type = set(any) }\n'
        'output "c" { type = "map" }\n',
    ),
    "labels": ('b /*1*/ x /*2*/ "\\u00e9" /*3*/ {}\n', 'b "x" "é" /*3*/ {}\n'),
}  # fmt: skip
DAMAGED_BY_OPENTOFU = [
    ('b "50%a" "$${x}" {}\n', 'b "50%a" "$${x}" {}\n'),
    ("a=b[true]\n", "a = b[true]\n"),
    ('a="${(1)\n+(2)}"\n', "a = ((1)\n+ (2))\n"),
    ('a="${ # c\n1}"\n', "a = ( # c\n1)\n"),
    ('b { a="${1 # c\n}" }\n', "b { a = (1 # c\n) }\n"),
    ('a="${<<E\nx\nE\n}" # c\n', "a = (<<E\nx\nE\n) # c\n"),
]
NUMBERS = ["(N)", "-N", "N - N", "N * N", "(N < N ? N : N)", "[N, N][1]", "{ k = N }.k"]
VALUES = [
    *["N", "[V, V]", "[\nV,\nV,\n]", "{\nk = V\n店舗 = V\n}", "!(N == N)", '"é # ${N} $${x}"'],
    *["[for x in [V] : x if true]", '{ for k, v in [V] : "k${k}" => v... }', "[{ k = V }][*].k"],
    *['"%{if N > N} a %{else}b%{endif}"', "(<<-E\n  a = ${N}\n    // b\n  E\n)"],
]


def expression(chance, form, depth=0):
    def part(letter):
        if letter not in "NV":
            return letter
        if depth > 2:
            return str(chance.randrange(9))
        return expression(chance, chance.choice(NUMBERS if letter == "N" else VALUES), depth + 1)

    return "".join(map(part, form))


@pytest.fixture(scope="module")
def samples():
    chance = random.Random(4)
    forms = ["V", "V", '"${V}"']
    files = [
        "".join(f"{name} = {expression(chance, chance.choice(forms))}\n" for name in ("a", "bcd"))
        for _ in range(150)
    ]
    return [disturbed(text, chance, extras=0.04) for text in files]


def meaning(text):
    with raising() as diagnostics:
        arguments = parse_file(Source("a.tf", text), cached=False).just_arguments(diagnostics)
    return {name: constant(argument.expression) for name, argument in arguments.items()}


@pytest.mark.parametrize(("text", "formatted"), AS_OPENTOFU.values(), ids=AS_OPENTOFU)
def test_each_form_is_written_as_opentofu_writes_it(text, formatted):
    assert format_file(text) == formatted
    assert format_file(formatted) == formatted


@pytest.mark.parametrize(("text", "formatted"), DAMAGED_BY_OPENTOFU)
def test_what_opentofu_would_damage_stays_whole(text, formatted):
    assert format_file(text) == formatted
    parse_file(Source("a.tf", formatted), cached=False)


def test_formatting_keeps_the_meaning_and_is_stable(samples):
    for text in samples:
        formatted = format_file(text)
        assert meaning(formatted) == meaning(text)
        assert format_file(formatted) == formatted != text


def test_laying_out_changes_only_blanks(samples):
    for text in samples:
        assert "".join(lay_out(text).split()) == "".join(text.split())


def test_opentofu_agrees(tmp_path, samples):
    # OpenTofu damages some interpolation-only strings, so those are left to the table.
    texts = [text for text, _ in AS_OPENTOFU.values()]
    texts += [text for text in samples if format_file(text).rstrip(" ") == lay_out(text)]
    assert len(texts) > 60
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.tf").write_bytes(text.encode())
    peers.run("tofu", tmp_path, "fmt")
    for number, text in enumerate(texts):
        assert (tmp_path / f"{number}.tf").read_bytes().decode() == format_file(text)
