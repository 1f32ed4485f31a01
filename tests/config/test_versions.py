import pytest

from iac_core.config.versions import Constraints, Version


def test_versions_are_ordered_by_semantic_precedence():
    texts = ["1.0.0-2", "1.0.0-10", "1.0.0-rc", "1.0.0-rc.1", "1.0.0", "1.9.0", "1.10.0"]
    assert [str(v) for v in sorted(map(Version.parse, reversed(texts)))] == texts
    assert Version.parse("v1.2") >= Version(1, 2, 0) > Version.parse("1.2.0-rc")


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("1.2", "1.2.0", "1.2.1"),
        (">= 1.2, != 1.3.0, < 2", "1.4.0", "1.3.0"),
        ("~> 1.2", "1.9.0", "2.0.0"),
        ("~> 1.2.3", "1.2.9", "1.3.0"),
        ("~> 1", "1.9.0", "2.0.0"),
        (">= 1.0", "2.0.0", "2.0.0-rc1"),
        ("= 2.0.0-rc1", "2.0.0-rc1", "2.0.0"),
        ("", "0.0.1", "1.0.0-rc1"),
    ],
)
def test_a_constraint_allows_only_what_it_says(text, allowed, refused):
    constraints = Constraints.parse(text)
    assert constraints.allows(Version.parse(allowed))
    assert not constraints.allows(Version.parse(refused))


def test_for_modules_a_lone_major_number_may_rise():
    assert Constraints.parse("~> 1").allows(Version(2), open_major=True)


def test_constraints_are_written_as_in_lock_files():
    joined = Constraints.parse("<4, ~>3.1.0, =3.1.2") & Constraints.parse(">=3.1, ~> 3, < 4.0.0")
    assert str(joined) == "~> 3.0, >= 3.1.0, ~> 3.1.0, 3.1.2, < 4.0.0"


@pytest.mark.parametrize("text", ["latest", "=> 1", "1.x", ">= 1 < 2", "1,", "^1.0"])
def test_other_notations_are_refused(text):
    with pytest.raises(ValueError, match="is not a"):
        Constraints.parse(text)
