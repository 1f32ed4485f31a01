"""Random edits, applied with random failures, must lose nothing and then converge."""

from itertools import permutations
from random import Random

import pytest

from iac_core.addresses.resources import Mode
from iac_core.plans.model import Action
from iac_core.state.objects import peek
from iac_core.values.json_codec import to_plain
from tests.fuzzers.sequences.editing import Editor
from tests.fuzzers.sequences.writing import SCRIPTED, files
from tests.support.bench import errors

KINDS = ["resource"] * 6 + ["module", "output"]
TRAITS = ["creates_first", "creates_first", "sensitive", "deaf"]


def by_id(state):
    objects = {peek(stored).items["id"]: (at, stored) for at, stored in state.objects.items()}
    assert len(objects) == len(state.objects), "an object is in the state twice"
    return objects


def inject_failures(random, world, plan):
    """By name, so that the same calls fail however the steps interleave."""
    world.behave()
    world.on("apply", delay=0.002)
    calls = [
        (action, to_plain(change.before if action == "delete" else change.after)["name"])
        for change in plan.changes
        for action in change.action.value.split("-then-")
        if action in ("create", "update", "delete")
        and change.address.instance.resource.mode is Mode.MANAGED
    ]
    for action, name in random.sample(calls, min(len(calls), random.choice((0, 1, 1, 2)))):
        partial = action != "delete" and random.random() < 0.5
        world.on("apply", name, action=action, fail="Injected", partial=partial)


def depends(user, used):
    """Stored dependencies hold within one instance of a module, and across different modules."""
    (address, stored), mine, theirs = user, user[0].instance.module, used[0].instance.module
    related = mine == theirs or mine.path != theirs.path
    return related and not address.deposed and str(used[0].instance.config) in stored.dependencies


def check_order(log, before, after):
    """`before` and `after` are the objects by id, as the apply found and left them.

    A create may need just one instance of a block, so only those of single blocks are checked.
    """
    started, ended = {}, {}
    for turn, entry in enumerate(log):
        if entry["call"] in ("apply", "applied"):
            deleting = entry["action"] == "delete"
            subject = entry["prior"]["id"] if deleting else entry["name"]
            (started if entry["call"] == "apply" else ended)[deleting, subject] = turn
    deleted = {(True, id): held for id, held in before.items() if (True, id) in started}
    for (user, by), (used, held) in permutations(deleted.items(), 2):
        if depends(by, held):
            assert ended[user] < started[used], f"{used} was deleted before {user}"
    built = {(False, id.rsplit("-", 1)[0]): held for id, held in after.items() if id not in before}
    for (user, by), (used, held) in permutations(built.items(), 2):
        if depends(by, held) and not held[0].instance.module.steps and held[0].instance.key is None:
            assert ended[used] < started[user], f"{user} was created before {used}"


def check_destroys_come_first(log, plan):
    """All have one type here, and without `create_before_destroy` no wait can make a cycle."""
    plain = {
        to_plain(change.before)["id"]
        for change in plan.changes
        if change.action is Action.DELETE
        and not change.address.deposed
        and not any(stored.create_before_destroy for stored in plan.prior_state.objects.values())
    }
    has_created = False
    for entry in log:
        if entry["call"] in ("apply", "applied"):
            has_created |= entry["action"] == "create"
            assert not (
                has_created and entry["action"] == "delete" and entry["prior"]["id"] in plain
            )


def check_values(world):
    """The provider is never asked to build from a value that is not known."""
    assert all("(unknown)" not in repr(call["config"]) for call in world.calls("apply"))


@pytest.mark.parametrize("seed", range(12))
def test_no_object_is_lost_or_duplicated_and_a_clean_apply_converges(bench, seed):
    random = Random(seed)
    editor = Editor(random, KINDS, TRAITS, forgets=False)
    for _ in range(5):
        bench.write_files(files(editor.root, SCRIPTED))
        plan = bench.plan()
        if not plan.errored:
            inject_failures(random, bench.world, plan)
            assert set(errors(bench.carry_out(plan))) <= {"Injected"}
            stored = by_id(bench.state())
            assert stored.keys() == bench.world.objects().keys()
            check_order(bench.world.calls(), by_id(plan.prior_state), stored)
            check_destroys_come_first(bench.world.calls(), plan)
            check_values(bench.world)
        else:
            assert set(errors(plan)) == {"Dependency cycle"}
        for _ in range(random.randint(1, 3)):
            editor.edit()
    bench.world.behave()
    if bench.plan().errored:
        # An object that creates first cannot be put in order with an orphan that did not.
        for _, layout in editor.root.everywhere():
            for item in layout.items:
                item.traits.discard("creates_first")
        bench.write_files(files(editor.root, SCRIPTED))
    bench.apply()
    assert bench.plan().is_empty
    names = [thing["name"] for thing in bench.world.objects().values()]
    assert by_id(bench.state()).keys() == bench.world.objects().keys()
    assert len(names) == len(set(names))
    bench.apply(mode="destroy")
    assert bench.world.objects() == {}
