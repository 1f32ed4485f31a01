import pytest

from iac_core.functions.definitions import Parameter
from iac_core.functions.wrapper import from_schema
from iac_core.hcl.eval.context import FunctionError
from iac_core.values.model import (
    EPHEMERAL,
    NULL,
    SENSITIVE,
    UNKNOWN,
    ListValue,
    Marked,
    TupleValue,
    Unknown,
    null,
)
from iac_core.values.types import DYNAMIC, NUMBER, STRING, list_of


def recording(*parameters, variadic=None):
    calls = []

    def call(arguments):
        calls.append(list(arguments))
        return "done"

    return from_schema(parameters, variadic, STRING, call), calls


def test_arguments_arrive_converted_however_often_their_classes_were_seen():
    function, calls = recording(Parameter("a", STRING), variadic=Parameter("b", NUMBER))
    for arguments in (["x", 1], ["x", 1], [True, "2", 3], [True, "2", 3]):
        assert function(arguments) == "done"
    assert calls == [["x", 1], ["x", 1], ["true", 2, 3], ["true", 2, 3]]


def test_marks_at_any_depth_move_from_the_arguments_to_the_result():
    function, calls = recording(Parameter("a", list_of(STRING)), Parameter("b"))
    function([TupleValue(["x"]), TupleValue([1])])
    result = function([TupleValue([Marked("x", SENSITIVE)]), TupleValue([Marked(1, EPHEMERAL)])])
    assert result == Marked("done", SENSITIVE | EPHEMERAL)
    assert calls[1] == [ListValue(list_of(STRING), ["x"]), TupleValue([1])]


@pytest.mark.parametrize(
    ("type", "argument", "result"),
    [
        (STRING, UNKNOWN, Unknown(STRING)),
        (STRING, Marked(Unknown(STRING), SENSITIVE), Marked(Unknown(STRING), SENSITIVE)),
        (DYNAMIC, Unknown(NUMBER), Unknown(STRING)),
        (DYNAMIC, UNKNOWN, UNKNOWN),
    ],
)
def test_an_unknown_argument_gives_an_unknown_without_a_call(type, argument, result):
    function, calls = recording(Parameter("a", type))
    assert function([argument]) == result
    assert calls == []


def test_nulls_and_unknowns_pass_where_they_are_allowed():
    function, calls = recording(
        variadic=Parameter("a", STRING, allow_null=True, allow_unknown=True)
    )
    function([NULL, UNKNOWN])
    assert calls == [[null(STRING), Unknown(STRING)]]


@pytest.mark.parametrize(
    ("arguments", "words", "position"),
    [([], '"a" is missing', None), ([1, 2], "not 2", 1), ([NULL], "null", 0), (["x"], "number", 0)],
)
def test_a_refusal_says_which_argument_is_at_fault(arguments, words, position):
    function, _ = recording(Parameter("a", NUMBER))
    with pytest.raises(FunctionError, match=words) as caught:
        function(arguments)
    assert caught.value.argument == position


def test_a_providers_complaint_is_withheld_only_when_an_argument_is_secret():
    def complain(arguments):
        raise FunctionError(f"cannot use {arguments[0]}", 0)

    function = from_schema([Parameter("a", STRING)], None, STRING, complain)
    with pytest.raises(FunctionError, match="cannot use hunter2"):
        function(["hunter2"])
    with pytest.raises(FunctionError, match="withheld") as caught:
        function([Marked("hunter2", SENSITIVE)])
    assert "hunter2" not in caught.value.message
