import base64
import gzip
import json

import pytest

from iac_core.lifecycle.gzip import keep_equivalent_gzip
from iac_core.lifecycle.ignore_changes import ignore_changes
from iac_core.schema.model import Attribute, BlockSchema, Nesting
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE, Unknown, null
from iac_core.values.paths import Index
from iac_core.values.types import DYNAMIC, STRING, map_of
from tests.support.schemas import RULE, holder, make, rule

TAGGED = BlockSchema({"tags": Attribute(map_of(STRING), optional=True)})
OPEN = BlockSchema({"v": Attribute(DYNAMIC, optional=True)})


def secret(value):
    return mark(value, SENSITIVE)


def test_nothing_is_ignored_on_create():
    assert ignore_changes(RULE, null(RULE.type), rule(name="a"), "all") == rule(name="a")


def test_all_leaves_out_what_only_the_provider_sets():
    block = holder(Nesting.SET)
    prior = make(block, rule=[rule(name="a", id="1", zone="x")])
    expected = make(block, rule=[rule(name="a", zone="x")])
    assert ignore_changes(block, prior, make(block), "all") == expected


def test_all_turns_a_legacy_plan_back_into_the_whole_prior_object():
    prior = rule(name="a", id="1")
    assert ignore_changes(None, prior, rule(name="b"), "all") == prior


@pytest.mark.parametrize(
    ("prior", "config", "expected"),
    [
        ({"k": "old", "o": "old"}, {"k": "new", "o": "new"}, {"k": "old", "o": "new"}),
        ({"o": "old"}, {"k": "new", "o": "new"}, {"o": "new"}),
        ({"k": "old"}, None, {"k": "old"}),
        (None, {"k": "new"}, {}),
        ({"o": "old"}, None, None),
        ({"k": "old"}, Unknown(DYNAMIC), Unknown(DYNAMIC)),
        ({"k": secret("old")}, {"k": "new"}, {"k": secret("old")}),
        ({"k": "old"}, {"k": secret("new")}, {"k": "old"}),
    ],
)
def test_an_ignored_key_keeps_its_prior_presence_value_and_marks(prior, config, expected):
    before, given = make(TAGGED, tags=prior), make(TAGGED, tags=config)
    result = ignore_changes(TAGGED, before, given, [("tags", Index("k"))])
    assert result == make(TAGGED, tags=expected)


@pytest.mark.parametrize("config", [{"k": "new"}, None, Unknown(DYNAMIC)])
def test_a_whole_map_is_ignored(config):
    prior = make(TAGGED, tags={"k": "old"})
    result = ignore_changes(TAGGED, prior, make(TAGGED, tags=config), [("tags",)])
    assert result == (make(TAGGED, tags=config) if isinstance(config, Unknown) else prior)


def test_a_name_does_not_reach_into_a_map():
    prior, config = make(TAGGED, tags={"k": "old"}), make(TAGGED, tags={"k": "new"})
    assert ignore_changes(TAGGED, prior, config, [("tags", "k")]) == config


def test_a_last_key_on_an_object_ignores_the_whole_object():
    prior, config = make(OPEN, v={"k": 1, "o": 1}), make(OPEN, v={"k": 2, "o": 2})
    assert ignore_changes(OPEN, prior, config, [("v", Index("k"))]) == prior


def test_a_position_that_the_prior_lacks_is_passed_over():
    block = holder(Nesting.LIST)
    prior = make(block, rule=[rule(name="old")])
    config = make(block, rule=[rule(name="a"), rule(name="b")])
    result = ignore_changes(block, prior, config, [("rule", Index(at), "name") for at in (0, 1)])
    assert result == make(block, rule=[rule(name="old"), rule(name="b")])


def packed(text, level):
    return base64.b64encode(gzip.compress(text.encode() * 50, level, mtime=0)).decode()


THEIRS, OURS, EDITED = packed("a", 0), packed("a", 9), packed("b", 9)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (OURS, THEIRS),
        (secret(OURS), secret(THEIRS)),
        (EDITED, EDITED),
        (OURS[:-8], OURS[:-8]),
        ("H4sI is not gzip: é", "H4sI is not gzip: é"),
    ],
)
@pytest.mark.parametrize("nesting", [Nesting.LIST, Nesting.SET])
def test_gzip_of_the_same_content_keeps_the_prior_bytes(nesting, config, expected):
    block = holder(nesting)
    prior, given = make(block, rule=[rule(name=THEIRS)]), make(block, rule=[rule(name=config)])
    assert keep_equivalent_gzip(block, prior, given) == make(block, rule=[rule(name=expected)])


def test_gzip_is_not_taken_from_another_attribute():
    assert keep_equivalent_gzip(RULE, rule(zone=THEIRS), rule(name=OURS)) == rule(name=OURS)


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "around",
    [
        lambda inner: f'"content": "{inner}"\n',
        lambda inner: json.dumps({"script": f"cat <<E\n{inner}\nE"}),
        lambda inner: f"https://example.com/{inner}/{inner}end",
        lambda inner: in_base64(f"content: {inner}"),
        lambda inner: json.dumps("\n" + in_base64(in_base64(f"a {inner}"))),
        lambda inner: packed(f"content: {inner}\n", 6),
    ],
)
def test_gzip_inside_other_text_is_compared_by_its_content(around):
    prior = rule(name=around(THEIRS))
    assert keep_equivalent_gzip(RULE, prior, rule(name=around(OURS))) == prior
    for changed in (around(EDITED), around(OURS) + " ", around(f"{OURS}x"), around("a" * 50)):
        assert keep_equivalent_gzip(RULE, prior, rule(name=changed)) == rule(name=changed)


@pytest.mark.parametrize(
    "changed", [in_base64("a" * 50), base64.b64encode(gzip.compress(b"a" * 50, mtime=7)).decode()]
)
def test_another_encoding_or_a_gzip_files_own_time_is_a_change(changed):
    assert keep_equivalent_gzip(RULE, rule(name=THEIRS), rule(name=changed)) == rule(name=changed)
