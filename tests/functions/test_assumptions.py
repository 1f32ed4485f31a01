"""The `assume…` functions, which no release at hand has. The rules are from OpenTofu's source."""

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.command import iac_tui
from tests.support.expressions import value_of

UNKNOWN_LIST = 'split(",", uuid())'


@pytest.mark.parametrize(
    "text",
    [
        'assumeequal(uuid(), "a") == "a"',
        'assumeequal(1, "1") == "1"',
        '!issensitive(assumeequal(sensitive("a"), "a"))',
        'issensitive(assumeequal("a", sensitive("a")))',
        "assumenotnull(convert(uuid(), string)) != null",
        'issensitive(assumenotnull(sensitive("a")))',
        'startswith(assumestringprefix(uuid(), "arn:"), "arn:")',
        'startswith(assumestringprefix("arn:aws:${uuid()}", "arn:"), "arn:aws:")',
        'assumestringprefix(null, "a-") == null',
        f"length(assumelistlength({UNKNOWN_LIST}, 2, 2)) == 2",
        f"length(assumelistlengthmin({UNKNOWN_LIST}, 1)) > 0",
        f"length(assumelistlengthmax(assumelistlengthmin({UNKNOWN_LIST}, 3), 3)) == 3",
        f"length(assumesetlengthmax(toset({UNKNOWN_LIST}), 4)) < 5",
        'assumesetlength([1, 1, "a"], 2, 2) == toset(["1", "a"])',
        "assumemaplengthmin({ a = 1 }, 1) == tomap({ a = 1 })",
    ],
)
def test_an_assumption_makes_more_known(text):
    assert value_of(text) is True


@pytest.mark.parametrize(
    "text",
    [
        'assumeequal("a", "b")',
        'assumeequal("a-${uuid()}", "b")',
        "assumenotnull(tostring(null))",
        'assumestringprefix("a-b", "b-")',
        'assumestringprefix("a", "a-b-")',
        'assumestringprefix("a-${uuid()}", "b-")',
        "assumelistlength([1], 2, 3)",
        f"assumelistlength({UNKNOWN_LIST}, 3, 2)",
        "assumesetlengthmin([1, 1], 2)",
        "assumemaplengthmax({ a = 1 }, 0)",
        "assumelistlengthmin(null, 0)",
    ],
)
def test_a_broken_assumption_is_an_error(text):
    with pytest.raises(DiagnosticError, match="does not hold"):
        value_of(text)


@pytest.mark.parametrize("place", [".", "child"])
def test_an_output_that_the_plan_took_on_trust_is_checked_at_apply(tmp_path, place):
    (tmp_path / place).mkdir(exist_ok=True)
    (tmp_path / "main.tf").write_text(
        'module "child" { source = "./child" }\noutput "o" { value = module.child.o }'
    )
    (tmp_path / place / "main.tf").write_text(
        'resource "terraform_data" "a" {}\n'
        'output "o" { value = assumeequal(terraform_data.a.id, "guess") }'
    )
    assert iac_tui(tmp_path, "init").code == 0
    assert '"guess"' in iac_tui(tmp_path, "plan").out
    done = iac_tui(tmp_path, "apply", "-auto-approve")
    assert done.code == 1
    assert "does not hold" in done.text
