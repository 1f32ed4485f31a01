import pytest

from iac_core.diagnostics import Diagnostics
from iac_core.hcl.analysis import as_keyword, as_pairs, as_traversal, free_traversals
from iac_core.hcl.body import BodySpec
from iac_core.hcl.eval.evaluate import constant, evaluate
from iac_core.hcl.merge import combine, override
from tests.support.hcl import body, context, expression, refusal

SPEC = BodySpec(
    frozenset({"name", "size"}), frozenset({"name"}), {"disk": ("kind",), "dynamic": ("type",)}
)


def read(source):
    diagnostics = Diagnostics()
    content = source.content(SPEC, diagnostics)
    arguments = {name: constant(a.expression) for name, a in content.arguments.items()}
    blocks = [(block.type, *block.labels) for block in content.blocks]
    return arguments, blocks, [(d.severity.value, d.summary) for d in diagnostics]


def json_argument(text):
    return body(f'{{\n"a": {text}}}', "a.json").just_arguments(Diagnostics())["a"].expression


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tf", 'name = "x"\ndisk "a" {}\ndisk a {}\ndisk "b" {}'),
        ("a.json", '{"//": 1, "name": "x", "disk": {"a": [{}, {}], "b": {}, "c": null}}'),
        ("a.json", '[{"name": "x", "disk": [{"a": {}}]}, {"disk": {"a": {}, "b": {}}}]'),
    ],
)
def test_both_syntaxes_give_the_same_content(name, text):
    disks = [("disk", "a"), ("disk", "a"), ("disk", "b")]
    assert read(body(text, name)) == ({"name": "x"}, disks, [])


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.tf", "", 'Set "name"'),
        ("a.tf", "name = 1\nsiez = 1", 'Did you mean "size"'),
        ("a.tf", "name = 1\ndisk = {}", "without the equals sign"),
        ("a.tf", "name = 1\nsize {}", "It is an argument"),
        ("a.tf", "name = 1\ndisk {}", 'disk "kind" {'),
        ("a.json", '{"name": 1, "siez": 1}', 'Did you mean "size"'),
        ("a.json", '{"name": 1, "name": 2}', "already set"),
        ("a.json", '{"name": 1, "disk": {}}', "kind as a key"),
        ("a.json", '{"name": 1, "disk": {"a": 1}}', "An object"),
    ],
)
def test_what_does_not_fit_the_spec_is_explained(name, text, words):
    diagnostics = Diagnostics()
    body(text, name).content(SPEC, diagnostics)
    (diagnostic,) = diagnostics
    assert words in diagnostic.detail


@pytest.mark.parametrize(
    ("name", "text"), [("a.tf", "name = 1\nmore = 2"), ("a.json", '{"name": 1, "more": 2}')]
)
def test_a_partial_reading_leaves_the_rest(name, text):
    _, rest = body(text, name).partial(SPEC, Diagnostics())
    assert list(rest.just_arguments(Diagnostics())) == ["more"]


def test_an_override_replaces_arguments_and_whole_types_of_block():
    base = body('name = 1\nsize = 1\ndisk "a" {}\ndynamic "net" {}')
    merged = override(base, body('size = 2\ndynamic "disk" {}'))
    assert read(merged) == ({"name": 1, "size": 2}, [("dynamic", "net"), ("dynamic", "disk")], [])


def test_a_stray_in_an_overridden_block_is_a_warning():
    assert read(override(body("name = 1"), body("x = 1")))[2] == [
        ("warning", "Unsupported argument")
    ]


def test_combined_bodies_share_requirements_but_not_arguments():
    merged = combine(body("size = 1"), body("name = 1\nsize = 2"))
    assert read(merged)[2] == [("error", "Duplicate argument")]


def test_a_json_string_is_a_template_except_as_a_constant():
    string = json_argument('"${n + 1}"')
    assert evaluate(string, context(n=1)) == 2
    assert constant(string) == "${n + 1}"


def test_a_mistake_in_a_json_string_points_into_the_file():
    diagnostic = refusal(evaluate, json_argument('"a ${n.x}"'), context(n=1))
    assert (diagnostic.range.line, diagnostic.range.text) == (2, ".x")


def test_a_json_object_may_not_repeat_a_key():
    repeated = json_argument('{"k": 1, "${n}": 2}')
    assert refusal(evaluate, repeated, context(n="k")).summary == "Duplicate object key"


def test_free_traversals_leave_out_what_a_loop_binds():
    node = expression('[for k, v in v.all : { key = "${k}${a.b[0][v].c}" } if f(g(z))]')
    assert [t.range.text for t in free_traversals(node)] == ["v.all", "a.b[0]", "z"]


def test_static_views_read_both_syntaxes():
    for node in (expression("{ aws = aws.east }"), json_argument('{"aws": "aws.east"}')):
        ((key, target),) = as_pairs(node)
        assert (as_keyword(key), as_traversal(target).steps[0].name) == ("aws", "east")
    assert [as_traversal(expression(text)) for text in ("(a)", '"a"', '"${a}"')] == [None] * 3
