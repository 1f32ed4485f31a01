import json

import pytest

from iac_core.diagnostics import Diagnostics
from iac_core.schema.decode import decode
from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.schema.places import range_of
from iac_core.schema.references import expressions
from iac_core.values.literal import literal_text
from iac_core.values.model import UNKNOWN
from iac_core.values.paths import Index
from iac_core.values.types import DYNAMIC, NUMBER, STRING, list_of, map_of, object_of
from tests.support.hcl import body, context, value

PORT = BlockSchema({"port": Attribute(NUMBER, optional=True)})
LEGACY = BlockSchema(
    {
        "name": Attribute(STRING, optional=True),
        "tags": Attribute(map_of(STRING), optional=True),
        "ingress": Attribute(list_of(PORT.type), optional=True),
    },
    {
        "rule": Nested(Nesting.LIST, PORT, max_items=2),
        "peer": Nested(Nesting.SET, PORT),
        "named": Nested(Nesting.MAP, PORT),
        "one": Nested(Nesting.SINGLE, PORT),
        "group": Nested(Nesting.GROUP, PORT),
        "loose": Nested(Nesting.LIST, BlockSchema({"any": Attribute(DYNAMIC, optional=True)})),
        "outer": Nested(Nesting.LIST, BlockSchema(blocks={"rule": Nested(Nesting.LIST, PORT)})),
    },
)
MODERN = BlockSchema(
    {
        **LEGACY.attributes,
        "link": Attribute(PORT.type, optional=True, nested=Nested(Nesting.SINGLE, PORT)),
    },
    LEGACY.blocks,
)


def decoded(text, schema=LEGACY, name="test.tf"):
    diagnostics = Diagnostics()
    names = context(later=UNKNOWN, secret=value('sensitive(["hunter2"])'))
    return decode(body(text, name), schema, names, diagnostics), list(diagnostics)


def dynamic(type, for_each, inside, more=""):
    return f'dynamic "{type}" {{\nfor_each = {for_each}\n{more}\ncontent {{\n{inside}\n}}\n}}\n'


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("name = 1", "name", '"1"'),
        ("", "rule", "[]"),
        ("", "one", "null"),
        ("", "group", "{ port = null }"),
        ("", "ingress", "null"),
        ("peer { port = 1 }\npeer { port = 1 }", "peer", "[{ port = 1 }]"),
        ("named k { port = 1 }", "named", "{ k = { port = 1 } }"),
        ("loose { any = 1 }\nloose { any = [] }", "loose", "[{ any = 1 }, { any = [] }]"),
        ("ingress { port = 1 }", "ingress", "[{ port = 1 }]"),
        ("ingress = []", "ingress", "[]"),
        (dynamic("ingress", "[]", ""), "ingress", "null"),
        (dynamic("ingress", "later", "port = 1"), "ingress", "[{ port = (known after apply) }]"),
        (dynamic("one", "later", "port = 1"), "one", "{ port = (known after apply) }"),
        (dynamic("rule", "later", "") + "rule {}\n" * 3, "rule", "(known after apply)"),
        (dynamic("rule", "secret", "port = 1"), "rule", "[{ port = (sensitive value) }]"),
        (
            dynamic("rule", "[7]", "port = rule.value") + "rule {}",
            "rule",
            "[{ port = 7 }, { port = null }]",
        ),
        (
            dynamic("named", "{ k = 1 }", "", "labels = [named.key]"),
            "named",
            "{ k = { port = null } }",
        ),
        (
            dynamic(
                "outer",
                "[[5]]",
                dynamic("rule", "o.value", "port = o.key + rule.value"),
                "iterator = o",
            ),
            "outer",
            "[{ rule = [{ port = 5 }] }]",
        ),
    ],
)
def test_values_follow_the_schema(text, name, expected):
    result, diagnostics = decoded(text)
    assert (literal_text(result.items[name]), diagnostics) == (expected, [])


def test_only_a_legacy_schema_takes_attributes_as_blocks():
    assert [d.summary for d in decoded("ingress {}", MODERN)[1]] == ["Unsupported block type"]


def test_a_sensitive_for_each_marks_whole_blocks_in_a_modern_schema():
    result, _ = decoded(dynamic("rule", "secret", ""), MODERN)
    assert literal_text(result.items["rule"]) == "[(sensitive value)]"


def test_optional_nested_attributes_may_be_left_out():
    assert decoded("link = {}", MODERN)[0].items["link"].type is object_of({"port": NUMBER})


def test_json_takes_blocks_and_dynamic_blocks():
    made = {"for_each": [2], "content": {"port": "${rule.value}"}}
    result, _ = decoded(json.dumps({"rule": {"port": 1}, "dynamic": {"rule": made}}), name="a.json")
    assert literal_text(result.items["rule"]) == "[{ port = 1 }, { port = 2 }]"


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("rule {}\n" * 3, "Too many rule blocks"),
        ("one {}\n" * 2, "Too many one blocks"),
        ("named k {}\n" * 2, "Duplicate named block"),
        (dynamic("rule", "null", ""), "Invalid dynamic for_each value"),
        (dynamic("rule", "[]", "", "iterator = a.b"), "Invalid dynamic iterator name"),
        (dynamic("rule", "later", "prot = 1"), "Unsupported argument"),
        (dynamic("name", "[]", ""), "Unsupported block type"),
        (dynamic("named", "[1]", "", "labels = [later]"), "Invalid dynamic block label"),
        ('dynamic "rule" { for_each = [] }', "Invalid dynamic block"),
    ],
)
def test_a_wrong_block_gives_one_error(text, summary):
    assert [d.summary for d in decoded(text)[1]] == [summary]


def test_a_required_block_must_be_there():
    schema = BlockSchema(blocks={"rule": Nested(Nesting.LIST, PORT, min_items=1)})
    assert [d.summary for d in decoded("", schema)[1]] == ["Too few rule blocks"]


def test_every_mistake_is_reported_and_leaves_an_unknown():
    result, diagnostics = decoded('name = []\nnmae = 1\nrule { port = -"x" }')
    assert sorted(d.range.line for d in diagnostics) == [1, 2, 3]
    assert literal_text(result.items["name"]) == "(known after apply)"
    assert result.type.attributes["rule"] is list_of(PORT.type)


@pytest.mark.parametrize(
    "inside", ["port = rule.value", "port = {}[rule.value]", "port = tonumber(rule.value)"]
)
def test_the_elements_of_a_sensitive_for_each_are_not_shown(inside):
    (diagnostic,) = decoded(dynamic("rule", "secret", inside))[1]
    assert "hunter2" not in f"{diagnostic.detail} {diagnostic.values}"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (("tags", Index("b")), '"y"'),
        (("rule", Index(1), "port"), "22"),
        (("rule", Index(0), "port"), "rule"),
        (("name",), ""),
    ],
)
def test_a_path_leads_to_where_it_was_written(path, text):
    source = body('tags = { a = "x", b = "y" }\nrule {}\nrule { port = 22 }')
    assert range_of(source, LEGACY, path).text == text


def test_expressions_come_with_their_places_and_the_iterators_in_scope():
    source = body("name = rule.a\nstray = b\n" + dynamic("rule", "rule.c", "port = rule.value + d"))
    assert [(path, iterators) for path, _, iterators in expressions(source, LEGACY)] == [
        (("name",), set()),
        (("rule",), set()),
        (("rule", "port"), {"rule"}),
    ]


@pytest.mark.parametrize(
    ("for_each", "inside", "key"),
    [
        ('{ api = 1, web = "x" }', "port = rule.value", '"web"'),
        ('{ api = 1, web = "x" }', "port = rule.value + 1", '"web"'),
        ("secret", "port = rule.value", "(sensitive value)"),
    ],
)
def test_a_mistake_in_a_dynamic_block_names_its_key(for_each, inside, key):
    (mistake,) = decoded(dynamic("rule", for_each, inside))[1]
    name, said = mistake.values[0]
    assert (name.startswith("the key in"), said) == (True, key)
