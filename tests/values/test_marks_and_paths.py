from iac_core.values.literal import literal_text
from iac_core.values.marks import mark_paths, marked_paths, unmark_deep
from iac_core.values.model import EPHEMERAL, SENSITIVE, Marked
from iac_core.values.paths import Index, at_path, path_text, unknown_as_null, unknown_paths
from tests.support.expressions import value_of


def test_marks_come_off_as_paths_and_go_back_on():
    value = value_of('{ a = [1, sensitive(2)], b = sensitive(tomap({ k = sensitive("x") })) }')
    paths = marked_paths(value)
    assert list(map(path_text, paths)) == ["a[1]", "b", 'b["k"]']
    bare, marks = unmark_deep(value)
    assert (marked_paths(bare), marks) == ([], SENSITIVE)
    assert mark_paths(bare, paths) == value


def test_a_path_into_a_set_marks_the_set_and_one_to_nowhere_marks_nothing():
    value = value_of('{ a = toset(["x"]), b = [1], c = null }')
    paths = [("a", Index("x")), ("b", Index(5)), ("c", "d"), ("e",)]
    assert marked_paths(mark_paths(value, paths)) == [("a",)]


def test_a_part_bears_the_marks_of_all_that_holds_it():
    value = value_of("sensitive({ a = [var.ephemeral] })")
    assert at_path(value, ("a", Index(0))) == Marked("fleeting", SENSITIVE | EPHEMERAL)
    assert at_path(value, ("a", Index(1))) is None


def test_unknown_parts_are_found_and_become_typed_nulls():
    value = value_of("{ a = [1, sensitive(local.unknown)] }")
    assert unknown_paths(value) == [("a", Index(1))]
    assert unknown_as_null(value) == value_of("{ a = [1, sensitive(tostring(null))] }")


def test_a_literal_shows_nothing_that_is_marked():
    value = value_of('{ "a b" = ["x\\n", sensitive(1), var.ephemeral, local.unknown] }')
    assert literal_text(value) == (
        '{ "a b" = ["x\\n", (sensitive value), (ephemeral value), (known after apply)] }'
    )
