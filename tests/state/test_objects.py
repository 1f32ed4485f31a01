import pytest
from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.state.objects import decode_object, peek
from iac_core.values.literal import literal_text
from iac_core.values.marks import marked_paths
from iac_core.values.paths import Index
from iac_core.values.types import STRING
from tests.support.states import thing

BLOCK = BlockSchema({"a": Attribute(STRING), "b": Attribute(STRING, sensitive=True)})


def stored(attributes, *paths):
    return replace(thing(), attributes=attributes, sensitive_paths=paths)


def test_an_object_has_its_stored_marks_and_those_of_its_schema():
    value = decode_object(stored(b'{"a":"x","b":"y"}', ("a",)), BLOCK)
    assert sorted(marked_paths(value)) == [("a",), ("b",)]


def test_an_object_that_does_not_fit_its_schema_is_a_diagnostic():
    with pytest.raises(DiagnosticError, match="schema"):
        decode_object(stored(b'{"a":[]}'), BLOCK)


@pytest.mark.parametrize(
    ("attributes", "path"),
    [
        (b'{"id":"shown","tags":{"k":"secret"}}', ("tags", Index("k"))),
        (b'{"id":"shown","list":[{"k":"secret"}]}', ("list", Index(0), "k")),
        (b'{"id":"shown","set":["secret"]}', ("set", Index("secret"))),
        (b'{"id":"shown","any":{"value":{"k":"secret"},"type":["map","string"]}}', ("any", "k")),
    ],
)
def test_a_look_without_a_schema_still_hides_what_is_marked(attributes, path):
    text = literal_text(peek(stored(attributes, path)))
    assert "secret" not in text and "shown" in text
