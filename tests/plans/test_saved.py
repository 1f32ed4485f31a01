from pathlib import Path

import pytest
from msgspec.structs import asdict, fields, replace

from iac_core.addresses.parsing import (
    parse_action,
    parse_action_instance,
    parse_instance,
    parse_module,
    parse_provider_address,
    parse_target,
)
from iac_core.addresses.resources import ActionEvent, ObjectAddress, Triggering
from iac_core.config.snapshot import Snapshot
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, Range, Severity, Source
from iac_core.plans.destination import Checkout, Destination, ProviderPlace
from iac_core.plans.model import (
    Action,
    Change,
    Importing,
    OutputChange,
    Plan,
    PlanMode,
    PlanOptions,
    Reason,
)
from iac_core.plans.policy import Finding, PolicyVerdict
from iac_core.plans.saved.file import decode_plan, encode_plan, is_saved_plan
from iac_core.state.model import CheckedObject, CheckResult, State, StoredObject, StoredOutput
from iac_core.values.model import NULL, UNKNOWN, MapValue, Refinement, Unknown, null, type_of
from iac_core.values.numbers import divide
from iac_core.values.paths import Index
from iac_core.values.types import STRING, list_of, map_of
from tests.support.changes import change, plan_of, secret, set_of_items, value

SAMPLE = Path(__file__).with_name("version-1.plan")
SOURCE = Source("main.tf", 'resource "thing" "one" {}\n')
PLACE = Range(SOURCE, 0, 22)
ADDRESS = ObjectAddress(parse_instance('module.m["é\\n$${x}"].thing.one[3]'), "0badcafe")
PROVIDER = parse_provider_address('module.m.provider["example.com/a/b"].east["k"]')
BEFORE = value(
    {
        "numbers": [True, 1, 10**40, divide(1, 3)],
        "nulls": [NULL, null(list_of(STRING)), secret(null(STRING))],
        "map": secret(MapValue(map_of(STRING), {"k": secret("inner")})),
        "set": set_of_items({"a": 1}, {"a": 2}),
    }
)
AFTER = value({"a": UNKNOWN, "b": secret(Unknown(STRING, Refinement(not_null=True, prefix="i-")))})
CHANGE = Change(
    ADDRESS,
    PROVIDER,
    Action.CREATE_THEN_DELETE,
    BEFORE,
    AFTER,
    reason=Reason.TRIGGERED,
    replace_paths=(
        ("map", Index("k")),
        ("set", Index(value({"a": 1})), "a"),
        ("numbers", Index(0)),
    ),
    moved_from=parse_instance("thing.old"),
    importing=Importing("i-1", value({"name": "n"})),
    generated="resource {}\n",
    marks_only=True,
    causes=(parse_instance("data.thing.two"),),
    was_protected=True,
    schema_version=2,
    private=b"\0\xff",
    identity=value({"name": "n"}),
    awaits_root="prod/net",
    range=PLACE,
)
INVOCATION = Change(
    ObjectAddress(
        parse_action_instance('module.m[0].action.notify.x["k"]'),
        trigger=Triggering(ADDRESS.instance, ActionEvent.AFTER_UPDATE, 1, 2),
    ),
    PROVIDER,
    Action.INVOKE,
    null(type_of(AFTER)),
    AFTER,
    range=PLACE,
)
UNSAVED = ("sensitive_detail", "earlier_rounds", "triggered")
PLAN = Plan(
    PlanOptions(
        mode=PlanMode.DESTROY,
        refresh=False,
        targets=(parse_target("module.m"),),
        excludes=(parse_target("thing.one[0]"),),
        strict_moves=True,
        allow_deferral=True,
        invoke=parse_action("module.m.action.notify.x"),
        replace=(ADDRESS.instance,),
    ),
    generate_config_out="generated.tf",
    changes=(CHANGE, change(BEFORE, BEFORE, Action.NO_OP)),
    invocations=(INVOCATION,),
    drift=(change({"a": 1}, None),),
    outputs=(OutputChange("o", Action.UPDATE, "a", UNKNOWN, True, True, PLACE),),
    checks=(CheckResult("check", "check.c", "fail", (CheckedObject("check.c", "fail", ("no",)),)),),
    diagnostics=(
        Diagnostic(
            Severity.WARNING,
            "Old",
            "Why.",
            PLACE,
            "a.b",
            (("x", "1"),),
            ((PLACE, "here"),),
            code=Code.DEPRECATED,
        ),
    ),
    variables={"v": secret("x")},
    prior_state=State(
        "lineage",
        7,
        {ADDRESS: StoredObject(PROVIDER, b'{"id":"i-1"}', 2, (("id",),))},
        {"o": StoredOutput("a", True)},
    ),
    state_digest="digest",
    snapshot=Snapshot({"main.tf": SOURCE.text}, {"": "."}, "example.com"),
    provider_versions={"example.com/a/b": "1.0.0"},
    workspace="staging",
    backend="terraform.tfstate",
    timestamp="2030-01-01T00:00:00Z",
    refreshed_at=1.5,
    reused_refresh=True,
    location_id="port",
    module_outputs={(parse_module("module.m[0]"), "o"): secret("x")},
    remote_secrets=("from elsewhere", 7),
    remote_reads=(parse_instance("data.terraform_remote_state.net"),),
    destination=Destination(
        *("prod", "/work/prod", "blue", "s3://states/prod", "localhost:9000", "0a1b"),
        Checkout("main", "0123abc", 2),
        (ProviderPlace("aws.eu", {"region": ("eu-west-1",)}, {"profile": ("P",)}, True, True),),
        protected=True,
        warnings=("The branch differs.",),
    ),
    verdicts=(PolicyVerdict("conftest", (Finding("conftest", "No.", True, ("thing.one",)),)),),
)


def comparable(part):
    if isinstance(part, Range):
        return part.source.name, part.source.text, part.start, part.end
    if isinstance(part, (Plan, Change, OutputChange, Diagnostic)):
        return {name: comparable(field) for name, field in asdict(part).items()}
    return [comparable(item) for item in part] if isinstance(part, tuple) else part


@pytest.mark.parametrize("record", [PLAN, PLAN.options, CHANGE, *PLAN.outputs, *PLAN.diagnostics])
def test_the_example_sets_every_field_so_that_none_can_go_unsaved(record):
    saved = [f for f in fields(record) if f.name not in (*UNSAVED, "deferred")]
    assert [f.name for f in saved if getattr(record, f.name) in (f.default, {})] == []


def test_a_plan_comes_back_as_it_was_saved():
    data = encode_plan(PLAN)
    assert is_saved_plan(data)
    assert comparable(decode_plan(data, "saved")) == comparable(PLAN)


def test_a_first_plan_comes_back_with_its_empty_state():
    assert decode_plan(encode_plan(plan_of(prior_state=State())), "saved").prior_state == State()


def test_a_plan_of_version_1_still_opens():
    plan = decode_plan(SAMPLE.read_bytes(), SAMPLE.name)
    assert (plan.changes[0].before, plan.changes[0].after) == (BEFORE, AFTER)
    assert (plan.changes[0].address, plan.workspace) == (ADDRESS, "staging")
    assert plan.prior_state == PLAN.prior_state


def test_a_warning_does_not_bring_its_variable_file_into_the_plan():
    place = Range(Source("secret.tfvars", 'token = "fleeting"'), 0, 5)
    data = encode_plan(
        replace(PLAN, diagnostics=(Diagnostic(Severity.WARNING, "Odd", range=place),))
    )
    assert b"fleeting" not in data
    assert decode_plan(data, "saved").diagnostics[0].summary == "Odd"


@pytest.mark.parametrize(
    ("spoil", "summary"),
    [
        (lambda data: data[:-1], "Damaged plan"),
        (lambda data: data[:20], "Damaged plan"),
        (lambda data: data.replace(b"staging", b"stagink"), "Damaged plan"),
        (lambda data: data.replace(b"plan 2\n", b"plan 4\n"), "Plan from a newer iac-tui"),
        (lambda data: b"PK\x03\x04" + data, "Plan made by another tool"),
        (lambda data: b"", "Not a saved plan"),
    ],
)
def test_what_cannot_be_trusted_is_refused_by_name(spoil, summary):
    with pytest.raises(DiagnosticError) as raised:
        decode_plan(spoil(encode_plan(PLAN)), "the.plan")
    [diagnostic] = raised.value.diagnostics
    assert diagnostic.summary == summary
    assert "the.plan" in diagnostic.detail
