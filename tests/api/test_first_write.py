"""An apply configures its providers during its first write, and changes nothing until that ends."""

import pytest

from iac_core.api import LockInfo
from iac_core.diagnostics import DiagnosticError
from tests.support.bench import thing


@pytest.fixture
def applying(open_root, backend, world, server):
    """An apply whose provider is configured, and whose first write has no answer yet."""
    root = open_root("a", backend, thing("a"), thing("b", "value = scripted_thing.a.id"))
    plan = root.plan().result(60)
    server.stall("POST")
    run = root.apply(plan)
    server.wait_for("POST")
    world.wait_for("configure", count=2)
    return run


def test_changes_begin_once_the_state_has_been_written(applying, world, server):
    assert not world.calls("apply")
    server.resume()
    assert not applying.result(60).failed
    assert list(world.objects()) == ["a-1", "b-1"]


def test_a_state_that_cannot_be_written_lets_no_change_begin(applying, world, server):
    theirs = server.lock = LockInfo.new("OperationTypeApply", "elsewhere").encode()
    server.resume()
    with pytest.raises(DiagnosticError, match="Cannot write the state"):
        applying.result(60)
    assert (world.calls("apply"), server.state, server.lock) == ([], b"", theirs)
