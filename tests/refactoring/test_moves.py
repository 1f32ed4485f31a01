import pytest

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.providers import TERRAFORM_PROVIDER, ProviderAddress
from iac_core.addresses.resources import ROOT, ObjectAddress
from iac_core.diagnostics import Diagnostics
from iac_core.refactoring.moves import apply_moves, check_moves
from iac_core.refactoring.removed_blocks import removal_for
from iac_core.state.model import State, StoredObject
from tests.support.configurations import block, call, load


def moved(*pairs):
    ends = [pair.split(" > ") for pair in pairs]
    return "".join(block("moved", f"from = {old}", f"to = {new}") for old, new in ends)


def resource(name, *lines):
    return block(f'resource "t" "{name}"', *lines)


def state_of(*addresses, deposed=""):
    provider = ProviderAddress(TERRAFORM_PROVIDER)
    return State(
        objects={
            ObjectAddress(parse_instance(text), deposed): StoredObject(provider, text.encode())
            for text in addresses
        }
    )


def with_child(root, child):
    return {"main.tf": root, "m/main.tf": child}


MOVES = {
    "all instances": (moved("t.a > t.b"), {"t.a[0]": "t.b[0]", "t.a[1]": "t.b[1]"}),
    "one instance": (moved('t.a[1] > t.a["k"]'), {"t.a[0]": "t.a[0]", "t.a[1]": 't.a["k"]'}),
    "no key is a key": (moved("t.a > t.b[0]"), {"t.a": "t.b[0]", "t.a[1]": "t.a[1]"}),
    "chain in any order": (moved("t.c > t.d", "t.a > t.b", "t.b > t.c"), {"t.a": "t.d"}),
    "part before whole": (
        moved("t.a > t.b", "t.a[0] > t.c"),
        {"t.a[0]": "t.c", "t.a[1]": "t.b[1]"},
    ),
    "part after it arrives": (moved("t.b[0] > t.c", "t.a > t.b"), {"t.a[0]": "t.c"}),
    "module with what is below": (
        moved("module.a > module.b.module.c"),
        {
            "module.a[0].module.n.t.x": "module.b.module.c[0].module.n.t.x",
            "module.ab.t.x": "module.ab.t.x",
        },
    ),
    "inside every instance": (
        with_child(call("count = 2"), moved("t.a > t.b")),
        {"module.m[0].t.a": "module.m[0].t.b", "module.m[1].t.a": "module.m[1].t.b", "t.a": "t.a"},
    ),
    "inside a renamed module": (
        with_child(call() + moved("module.old > module.m"), moved("t.a > t.b")),
        {"module.old.t.a": "module.m.t.b"},
    ),
    "inside a module that gets a key": (
        with_child(call("for_each = {}") + moved('module.m > module.m["k"]'), moved("t.a > t.b")),
        {"module.m.t.a": 'module.m["k"].t.b'},
    ),
    "count added": (resource("a", "count = 2"), {"t.a": "t.a[0]"}),
    "count removed": (resource("a"), {"t.a[0]": "t.a", "t.a[1]": "t.a[1]"}),
    "count to enabled": (resource("a", block("lifecycle", "enabled = true")), {"t.a[0]": "t.a"}),
    "for_each implies nothing": (resource("a", "for_each = {}"), {"t.a": "t.a"}),
    "a block beats what count implies": (
        resource("a", "count = 2") + moved("t.a > t.a[1]"),
        {"t.a": "t.a[1]"},
    ),
    "count added to a module and inside it": (
        with_child(call("count = 1"), resource("a", "count = 1")),
        {"module.m.t.a": "module.m[0].t.a[0]"},
    ),
}


@pytest.mark.parametrize(("files", "expected"), MOVES.values(), ids=MOVES)
def test_moves_rewrite_the_state_in_chain_and_nesting_order(tmp_path, files, expected):
    state, diagnostics = state_of(*expected), Diagnostics()
    moves = apply_moves(load(tmp_path, files), state, diagnostics)
    assert {o.attributes.decode(): str(a) for a, o in state.objects.items()} == expected
    assert {str(old): str(new) for new, old in moves.items()} == {
        old: new for old, new in expected.items() if old != new
    }
    assert list(diagnostics) == []


def test_a_deposed_object_moves_with_its_instance(tmp_path):
    state = state_of("t.a")
    state.objects |= state_of("t.a", deposed="0a").objects
    apply_moves(load(tmp_path, moved("t.a > t.b")), state, Diagnostics())
    assert list(map(str, state.objects)) == ["t.b", "t.b (deposed 0a)"]


@pytest.mark.parametrize(
    ("move", "stored"),
    [
        ("t.a > t.b", ["t.a[0]", "t.b[1]"]),
        ("t.a[0] > t.b", ["t.a[0]", "t.b"]),
        ("module.a > module.b", ["module.a.t.x", "module.b.t.y"]),
    ],
)
def test_an_occupied_destination_blocks_a_move_with_a_warning(tmp_path, move, stored):
    state, diagnostics = state_of(*stored), Diagnostics()
    assert apply_moves(load(tmp_path, moved(move)), state, diagnostics) == {}
    assert state == state_of(*stored)
    (warning,) = diagnostics
    assert not warning.is_error
    assert warning.detail.startswith(move.replace(">", "cannot move to"))


def test_a_ring_of_moves_is_refused_and_moves_nothing(tmp_path):
    state, diagnostics = state_of("t.a"), Diagnostics()
    apply_moves(load(tmp_path, moved("t.a > t.b", "t.b > t.a")), state, diagnostics)
    assert [found.summary for found in diagnostics] == ["Moves form a cycle"]
    assert state == state_of("t.a")


class Walked:
    """t.a and module.m each have one instance, with the key 0."""

    def module_instances(self, path):
        return {(): [ROOT], ("m",): [ROOT.child("m", 0)]}[path]

    def resource_keys(self, module, name):
        return [0] if (module, str(name)) == (ROOT, "t.a") else None


@pytest.mark.parametrize(
    ("moves", "summaries"),
    [
        (["t.a > t.b"], ["Moved object is still declared"]),
        (["t.a[0] > t.b"], ["Moved object is still declared"]),
        (["module.m > module.n"], ["Moved object is still declared"]),
        (["module.m[0] > module.n"], ["Moved object is still declared"]),
        (["t.a[1] > t.b", "t.a > t.a[0]", "module.m > module.m[0]", "module.x.t.a > t.c"], []),
        (["t.b > t.b"], ["Redundant moved block"]),
        (["t.b > t.c", "t.b > t.d"], ["Ambiguous moves"]),
        (["t.b > t.d", "t.c > t.d"], ["Ambiguous moves"]),
        (["t.b > t.c", "t.b > t.c"], []),
    ],
)
def test_a_move_needs_a_vacated_source_and_one_destination(tmp_path, moves, summaries):
    root = resource("a", "count = 1") + call("count = 1") + moved(*moves)
    check_moves(load(tmp_path, with_child(root, "")), Walked(), diagnostics := Diagnostics())
    assert [found.summary for found in diagnostics] == summaries


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("t.a[3]", ("t.a", ())),
        ("module.gone[0].module.n.t.x", ("module.gone", ())),
        ('module.m["k"].t.b', ("t.b", ("m",))),
        ("module.m.t.a", None),
        ("t.b", None),
    ],
)
def test_a_removed_block_covers_all_instances_relative_to_its_module(tmp_path, address, expected):
    root = call() + block("removed", "from = t.a") + block("removed", "from = module.gone")
    configuration = load(tmp_path, with_child(root, block("removed", "from = t.b")))
    found = removal_for(configuration, parse_instance(address))
    assert (found and (str(found[0].target), found[1])) == expected
