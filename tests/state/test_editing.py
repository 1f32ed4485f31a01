"""Each edit is also made by the real OpenTofu, on the same state."""

import pytest
from msgspec.structs import replace

from iac_core.addresses.parsing import parse_instance, parse_provider_source, parse_target
from iac_core.addresses.providers import OPENTOFU_REGISTRY
from iac_core.diagnostics import DiagnosticError
from iac_core.state import editing
from iac_core.state.model import State
from tests.support.states import Folder, at, names, state_of, thing


def example():
    state = state_of(
        *("t.one", "t.many[10]", "t.many[2]", "data.t.read", "u.other"),
        *("module.a.t.x", "module.a.module.b.t.y", 'module.k["1"].t.x', 'module.k["2"].t.x'),
    )
    state.objects[at("t.one", "00c0ffee")] = thing("old")
    state.objects[at("t.user")] = thing(dependencies=("t.many", "t.one"), tainted=True)
    state.objects[at("t.outer")] = thing(dependencies=("module.a.t.x",))
    spare = replace(thing().provider, alias="spare")
    state.objects[at("t.aliased[0]")] = thing(provider=spare)
    return state


def edit(state, command):
    match command:
        case ["state", "list", id] if id.startswith("-id="):
            return editing.matching(state, id=id.removeprefix("-id="))
        case ["state", "list", *targets]:
            return editing.matching(state, list(map(parse_target, targets)))
        case ["state", "rm", *targets]:
            return editing.remove(state, list(map(parse_target, targets)))
        case ["state", "mv", source, destination]:
            return editing.move(state, parse_target(source), parse_target(destination))
        case ["state", "replace-provider", _, *sources]:
            old, new = (parse_provider_source(text, OPENTOFU_REGISTRY) for text in sources)
            return editing.replace_provider(state, old, new)
        case [verb, address]:
            return editing.set_tainted(state, parse_instance(address), verb == "taint")


COMMANDS = """
    state list
    state list module.k t.many
    state list t.missing
    state list -id=t.many[2]
    state rm t.one module.a t.missing
    state rm t.missing
    state mv t.one module.new.t.renamed["k"]
    state mv t.many t.all
    state mv t.many t.all[0]
    state mv t.many t.aliased
    state mv t.many[2] t.aliased[1]
    state mv t.many[2] t.many[10]
    state mv t.many[2] t.many
    state mv t.one u.one
    state mv data.t.read t.read
    state mv t.one module.new
    state mv module.a module.a.module.inner
    state mv module.a module.k["1"]
    state mv module.k module.l
    state mv module.k["1"] module.l
    state replace-provider -auto-approve terraform.io/builtin/terraform acme/null
    taint t.many[2]
    taint t.many
    taint data.t.read
    untaint t.user
    untaint t.one
"""


@pytest.mark.parametrize("command", [line.strip() for line in COMMANDS.strip().splitlines()])
def test_an_edit_does_what_opentofus_does(tmp_path, command):
    folder, state = Folder(tmp_path), example()
    folder.state_manager().write(state)
    theirs = folder.tofu(*command.split(), check=False)
    try:
        result = edit(state, command.split())
    except DiagnosticError:
        assert theirs.returncode and state.objects == example().objects
    else:
        assert theirs.returncode == 0, theirs.stderr
        assert state.objects == folder.state_manager().read().objects
        if " list" in command:
            assert list(map(str, result)) == theirs.stdout.split()


def test_objects_can_move_into_another_state():
    source, other = state_of("t.a", "t.b"), State()
    editing.move(source, parse_target("t.a"), parse_target("t.b"), into=other)
    assert names(source) == names(other) == ["t.b"]
    assert other.objects[at("t.b")] == thing("t.a")
