"""The search for a configuration, against a provider with the habits of the legacy SDK."""

import asyncio

import pytest

from iac_core.diagnostics import Severity
from iac_core.genconfig.repair import ProbeResult, repair
from iac_core.providers.protocol import ProviderDiagnostic
from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.values.json_codec import from_plain, to_plain
from iac_core.values.types import BOOL, NUMBER, STRING

CHOSEN = Attribute(STRING, optional=True, computed=True)
SCHEMA = BlockSchema(
    {
        **dict.fromkeys(["id", "name", "region", "zone", "zone_id"], CHOSEN),
        "made": Attribute(STRING, computed=True),
        "size": Attribute(NUMBER, optional=True),
        "speed": Attribute(NUMBER, optional=True),
        "enabled": Attribute(BOOL, optional=True),
        "policy": Attribute(STRING, optional=True),
        "script": Attribute(STRING, optional=True),
        "token": Attribute(STRING, optional=True, computed=True, sensitive=True),
    }
)
DEFAULTS = {"size": 8, "speed": 0, "enabled": True, "policy": "", "script": ""}
FOUND = DEFAULTS | {"id": "i", "made": "today", "name": "web", "region": "north", "token": "shh"}
FOUND |= {"zone": "a", "zone_id": "az1"}
LEAST = {"name": "web", "zone": "a"}


class Provider:
    def __init__(self, found, rule):
        self.found, self.rule, self.calls = found, rule, 0

    async def keeping(self, config):
        return self.plan(config, self.found)

    async def creating(self, config):
        return self.plan(config, dict.fromkeys(self.found) | {"region": "north"})

    def plan(self, config, prior):
        self.calls += 1
        given = set_in(config)
        if problem := self.rule(given) or self.check(given):
            return ProbeResult([ProviderDiagnostic(Severity.ERROR, problem)])
        planned = prior | DEFAULTS | given
        if planned["policy"].replace(" ", "") == self.found["policy"].replace(" ", ""):
            planned["policy"] = self.found["policy"]
        return ProbeResult((), from_plain(planned, SCHEMA.type), planned != prior)

    def check(self, given):
        if {"zone", "zone_id"} <= given.keys():
            return "zone conflicts with zone_id"
        return "speed must be at least 1" if given.get("speed") == 0 else ""


def set_in(config):
    return {name: value for name, value in to_plain(config).items() if value is not None}


def repaired(rule=lambda _: "", **found):
    provider = Provider(FOUND | found, rule)
    draft = asyncio.run(repair(SCHEMA, from_plain(provider.found, SCHEMA.type), provider))
    return set_in(draft.config), draft.result, provider.calls


def test_defaults_zeros_conflicts_and_computed_values_go_but_a_chosen_name_stays():
    config, verdict, calls = repaired()
    assert config == LEAST
    assert not verdict.errors and not verdict.changes
    assert calls < 15


def test_a_zero_that_is_not_the_default_stays():
    assert repaired(enabled=False, size=0)[0] == LEAST | {"enabled": False, "size": 0}


def test_a_secret_is_set_only_if_the_provider_insists():
    config, *_ = repaired(lambda given: "" if "token" in given else "give one of token, key")
    assert config == LEAST | {"token": "shh"}


def test_an_error_that_names_nothing_is_still_cured():
    config, verdict, _ = repaired(lambda given: "no" if "name" in given else "")
    assert (config, verdict.errors) == ({"zone": "a"}, ())


def test_json_is_respelt_only_where_that_changes_nothing():
    config, *_ = repaired(policy='{ "a": 1 }', script='{ "a": 1 }')
    assert config == LEAST | {"policy": '{"a":1}', "script": '{ "a": 1 }'}


def test_what_cannot_be_repaired_is_kept_with_its_errors():
    config, verdict, _ = repaired(lambda _: "filename is needed", size=20)
    assert (config["name"], config["size"]) == ("web", 20)
    assert [error.summary for error in verdict.errors] == ["filename is needed"]


def test_what_only_a_new_object_needs_stays_and_nothing_with_it():
    class Indexed(Provider):
        def plan(self, config, prior):
            given = set_in(config)
            if "size" not in given or not (prior["zone"] or "zone" in given):
                return ProbeResult(
                    [ProviderDiagnostic(Severity.ERROR, "a size must go with a zone")]
                )
            return super().plan(config, prior)

    provider = Indexed(FOUND | {"zone_id": None}, lambda _: "")
    draft = asyncio.run(repair(SCHEMA, from_plain(provider.found, SCHEMA.type), provider))
    assert set_in(draft.config) == LEAST | {"size": 8}


def test_a_block_that_only_a_new_object_needs_stays():
    column = Nested(
        nesting=Nesting.LIST, schema=BlockSchema({"key": Attribute(STRING, required=True)})
    )
    schema = BlockSchema({"region": CHOSEN}, {"column": column})
    found = from_plain({"region": "north", "column": [{"key": "id"}]}, schema.type)

    class Table:
        async def keeping(self, config):
            return ProbeResult((), found)

        async def creating(self, config):
            errors = (
                []
                if set_in(config)["column"]
                else [ProviderDiagnostic(Severity.ERROR, "no column")]
            )
            return ProbeResult(errors, found)

    assert set_in(asyncio.run(repair(schema, found, Table())).config) == {"column": [{"key": "id"}]}


def after(first, second, rule=lambda _: ""):
    """Repairs `second` with what was found for `first`."""
    precedent = None
    for found in first, second:
        provider = Provider(FOUND | {"zone_id": None} | found, rule)
        value = from_plain(provider.found, SCHEMA.type)
        draft = asyncio.run(repair(SCHEMA, value, provider, precedent=precedent))
        precedent = draft.precedent
    assert not draft.result.errors and not draft.result.changes
    return set_in(draft.config), provider.calls


def test_an_object_like_an_earlier_one_is_planned_once_as_it_is_and_once_as_new():
    config, calls = after({"size": 20}, {"name": "db", "size": 30})
    assert (config, calls) == ({"name": "db", "zone": "a", "size": 30}, 2)


@pytest.mark.parametrize(
    ("first", "second", "more"),
    [
        ({}, {"size": 20}, {"size": 20}),
        ({"size": 20}, {}, {}),
        ({}, {"region": "south"}, {"region": "south"}),
        ({"region": "south"}, {}, {}),
    ],
)
def test_an_earlier_object_neither_takes_an_argument_away_nor_adds_a_default(first, second, more):
    assert after(first, second)[0] == LEAST | more


def test_a_value_that_was_refused_in_an_earlier_object_costs_the_next_nothing():
    def rule(given):
        return "name is reserved" if given.get("name") == "root" else ""

    assert after({"name": "root"}, {}, rule)[0] == LEAST
    assert after({}, {"name": "root"}, rule)[0] == {"zone": "a"}
