"""forms.jsonl holds unusual forms, each with what OpenTofu 1.11.5 made of it."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from iac_core.diagnostics import DiagnosticError, Diagnostics, Source
from iac_core.hcl.body import BodySpec
from iac_core.hcl.eval.evaluate import constant, evaluate
from iac_core.hcl.syntax.files import parse_template, read_source
from iac_core.hcl.syntax.limits import MAX_FILE_BYTES, MAX_NESTING
from iac_core.values.json_codec import encode_implied
from tests.support.hcl import body, context, refusal, value

FORMS = [
    json.loads(line) for line in Path(__file__).with_name("forms.jsonl").read_text().splitlines()
]
TOP = BodySpec(blocks={"locals": (), "terraform": (), "variable": ("name",)})


def text_of(form):
    if "expression" in form:
        return f"locals {{\na = {form['expression']}\n}}\n"
    return form.get("file", form.get("json"))


def load(text, form):
    diagnostics = Diagnostics()
    content = body(text, "a.tf.json" if "json" in form else "a.tf").content(TOP, diagnostics)
    diagnostics.raise_errors()
    if "expression" not in form:
        return None
    arguments = [a for block in content.blocks for a in block.body.arguments.values()]
    return [json.loads(encode_implied(evaluate(a.expression, context()))) for a in arguments]


@pytest.mark.parametrize("form", FORMS)
def test_accepts_and_refuses_what_opentofu_does(form):
    if "refused" in form:
        with pytest.raises(DiagnosticError):
            load(text_of(form), form)
    else:
        assert load(text_of(form), form) == ([form["value"]] if "value" in form else None)


def test_damaged_text_gives_a_sentence_and_a_place():
    generator = random.Random(7)
    bits = [*'\n\r "$%{}[](),.*=:?#\\~é\0', "${", "%{", "/*", "<<-E\n", "E\n", "for ", " if ", ""]
    refused = 0
    for _ in range(5000):
        form = generator.choice(FORMS)
        text = text_of(form)
        for _ in range(generator.randint(1, 3)):
            at = generator.randint(0, len(text))
            text = text[:at] + generator.choice(bits) + text[at + generator.randint(0, 2) :]
        with suppress(DiagnosticError):
            parse_template(Source("a.tftpl", text))
        try:
            load(text, form)
        except DiagnosticError as failure:
            refused += 1
            for diagnostic in failure.diagnostics:
                assert 0 <= diagnostic.range.start <= diagnostic.range.end <= len(text)
                assert not re.search(r"\$END|[LR](SQB|PAR|BRACE)|NEWLINE", diagnostic.detail)
    assert 2500 < refused < 5000


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a {\n  b = 1\n\nc {\n}\n", 1, "closes this {"),
        ("a = 1\nb = 1 +\n2\n", 2, "in parentheses"),
        ("a = 1\nb = 'x'\n", 2, "double quotes"),
        ("a = [\n1\n2]\n", 3, "commas"),
        ('a = "%{ endiff }"', 1, 'Did you mean "endif"'),
        ("a = <<EOT\nx\nEOT", 1, "needs a newline"),
        ("a = 1\n\na = 2\n", 3, "test.tf:1"),
        ("a =\u00a01\n", 1, "no-break space"),
    ],
)
def test_a_syntax_error_gives_the_line_and_the_remedy(text, line, words):
    diagnostic = refusal(body, text)
    assert diagnostic.range.line == line
    assert words in diagnostic.detail


@pytest.mark.parametrize("text", ['a = "x" hunter2', 'a = "x" "hunter2"', 'a = "hunter2'])
def test_a_syntax_error_quotes_no_value(text):
    assert "hunter2" not in refusal(body, text).detail


def test_a_template_file_is_plain_text_after_a_lone_carriage_return():
    template = parse_template(Source("a.tftpl", "${1}\r\n${2}\r${3}"))
    assert constant(template) == "1\r\n2\r${3}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tf", "a = " + "[" * 100_000),
        ("a.tf", "a = " + '"${' * 100_000),
        ("a.tf", "a = " + "!" * 100_000),
        ("a.tf", "a = " + "b ? 1 : " * 1100 + "2"),
        ("a.tf", "a = b" + "[c]" * 1100),
        ("a.tf", "a = b" + "[*]" * 1100),
        ("a.tf", 'a = "' + "%{if b}" * 1100 + '"'),
        ("a.tf", "a {\n" * 100_000),
        ("a.tf.json", "[" * 100_000),
    ],
    ids=lambda text: text[:12],
)
def test_nesting_past_the_limit_is_refused(name, text):
    assert refusal(body, text, name).summary == "Nesting is too deep"


def test_nesting_up_to_the_limit_works():
    depth = MAX_NESTING - 1
    assert value("(" * depth + "7" + ")" * depth) == 7


def test_length_is_not_depth():
    assert value("+".join(["1"] * 5000)) == 5000
    assert value("||".join(["false"] * 5000 + ["true"])) is True
    assert value(f"[{'0,' * 20_000}7][20000]") == 7


def test_a_byte_order_mark_is_dropped(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfa = 1\r\n")
    assert read_source(tmp_path / "a", "a.tf").text == "a = 1\r\n"


@pytest.mark.parametrize(
    "data", [b'# \xe9\nb = "caf\xe9"\n', b"b = <<E\n# \xe9\nE\n", b"a = 1\n\xe9 = )"]
)
def test_text_that_is_not_utf8_is_refused_at_its_line(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    diagnostic = refusal(read_source, tmp_path / "a", "a.tf")
    assert str(diagnostic.range) == "a.tf:2"
    assert "UTF-8" in diagnostic.detail
    assert "caf" not in diagnostic.range.source.text


def test_a_comment_may_be_in_another_encoding(tmp_path):
    (tmp_path / "a").write_bytes(b"# Gr\xf6\xdfe\na = [1, // \xe9\n/* \xe9 */ 2]\n")
    assert read_source(tmp_path / "a", "a.tf").text.startswith("# Gr\ufffd\ufffde\na = [1,")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert refusal(read_source, tmp_path / "a", "a.tf").summary == "File is too large"


@pytest.mark.parametrize("text", ["# Ours\ra = 1\r", "a = 1 // one\rb = 2\r\n"])
def test_a_comment_cannot_swallow_a_file_whose_lines_end_in_carriage_returns(text):
    with pytest.raises(DiagnosticError, match="carriage return alone"):
        body(text)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tf", "a = [\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> b\n]\n", "Git left this marker"),
        ("a.tf.json", '{"a": [\n1,\n]}', "no comma after the last"),
        ("a.tf.json", '{"a":\n1,\n}', "no comma after the last"),
        ("a.tf.json", '{"a":\nTrue}', "true, false and null"),
    ],
)
def test_a_common_accident_is_named(name, text, cause):
    diagnostic = refusal(body, text, name)
    assert (diagnostic.range.line, cause in diagnostic.detail) == (2, True)
