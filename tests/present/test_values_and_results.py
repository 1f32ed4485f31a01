import pytest

from iac_core.masking.secrets import Secrets
from iac_core.plans.results import ApplyResult, Ending, Outcome
from iac_core.state.model import State, StoredObject, StoredOutput
from iac_core.state.secrets import collect_output_secrets
from iac_core.values.model import UNKNOWN, MapValue, null
from iac_core.values.types import NUMBER, STRING, list_of, map_of, object_of, set_of
from iac_tui.present.console import outputs_text, value_text
from iac_tui.present.objects import object_lines
from iac_tui.present.results import duration, result_lines
from iac_tui.present.text.lines import joined
from tests.support.changes import PROVIDER, change, replacement, secret, set_of_items, value


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ('a"${b}\x1b', '"a\\"${b}\\x1b"'),
        ("a\tb\nEOT\x1b\n EOT", "<<EOT_\na\tb\nEOT\\u001b\n EOT\nEOT_"),
        (["a\nb", {}], "[\n  <<-EOT\n  a\n  b\n  EOT,\n  {},\n]"),
        (set_of_items(2, 1), "toset([\n  1,\n  2,\n])"),
        (MapValue(map_of(NUMBER), {"k": UNKNOWN}), 'tomap({\n  "k" = (known after apply)\n})'),
        ({"k": secret("x")}, '{\n  "k" = (sensitive value)\n}'),
        (null(STRING), "tostring(null)"),
        (null(list_of(set_of(STRING))), "tolist(null) /* of set of string */"),
        (null(object_of({})), "null /* object */"),
    ],
)
def test_values_print_as_the_console_of_opentofu_prints_them(given, expected):
    assert value_text(value(given)) == expected


def test_a_sensitive_output_is_masked_in_the_others_too():
    outputs = {"url": StoredOutput("db://hunter-two@x"), "key": StoredOutput("hunter-two", True)}
    secrets = Secrets()
    collect_output_secrets(State(outputs=outputs), secrets)
    assert outputs_text(outputs, secrets) == 'key = <sensitive>\nurl = "db://(sensitive value)@x"'


def test_an_object_of_the_state_is_listed_with_its_secrets_masked():
    planned = change(None, {"id": "i-1", "input": secret("k1"), "output": "k1"})
    stored = StoredObject(PROVIDER, b"{}", tainted=True)
    lines = object_lines(planned.address, stored, planned.after, Secrets())
    text = joined(line.line for line in lines)
    assert text.startswith("thing.one  tainted")
    assert text.endswith(
        'id     = "i-1"\n  input  = (sensitive value)\n  output = (sensitive value)\n'
    )


def test_a_complete_apply_counts_what_it_did():
    result = ApplyResult((Outcome(change(None, {}), Ending.DONE),), {}, (), seconds=1.25)
    assert joined(result_lines(result, Secrets())) == "Apply complete after 1.2s: 1 created.\n"


def test_a_stopped_apply_says_what_it_left_half_done():
    outcome = Outcome(replacement({}, {}), Ending.SKIPPED, created=True)
    text = joined(result_lines(ApplyResult((outcome,), {}, (), stopped=True), Secrets()))
    assert text.startswith("Apply STOPPED")
    assert "created, but the old object is not destroyed: the run was stopped" in text


@pytest.mark.parametrize(
    ("seconds", "expected"), [(0.04, "0.0s"), (9.96, "10s"), (59.6, "1m00s"), (3725, "1h02m")]
)
def test_durations_round_into_the_next_unit(seconds, expected):
    assert duration(seconds) == expected
