"""Random edits with late keys, applied in rounds that fail or stop at random, must lose nothing."""

import os
from collections import Counter
from random import Random

import pytest

from iac_core.addresses.parsing import parse_target
from iac_core.addresses.resources import Mode
from iac_core.api import PlanRequest
from iac_core.plans.model import Action, PlanOptions
from iac_core.plans.rounds import next_round
from iac_core.state.objects import peek
from iac_core.values.json_codec import to_plain
from tests.applying.test_model import (
    TRAITS,
    by_id,
    check_order,
    check_values,
    depends,
    inject_failures,
)
from tests.fuzzers.sequences.compare_rounds import play
from tests.fuzzers.sequences.editing import LateEditor
from tests.fuzzers.sequences.writing import SCRIPTED, address, files
from tests.support.bench import errors, warnings

KINDS = ["resource"] * 6 + ["module", "module", "data", "output", "check"]
IN_ROUNDS = PlanOptions(allow_deferral=True)
EARLY = "comes before the deferred objects that use it"
REFUSALS = {"Dependency cycle"}


def managed(state):
    state = state.copy()
    for each in [a for a in state.objects if a.instance.resource.mode is not Mode.MANAGED]:
        del state.objects[each]
    return by_id(state)


def choose_options(random, root):
    """Now and then one block is targeted, or held back."""
    items = [item for item in root.items if item.kind in ("resource", "module")]
    if not items or random.random() < 0.75:
        return IN_ROUNDS
    item = random.choice(items)
    chosen = (parse_target(address(item.kind, item.name, SCRIPTED)),)
    return PlanOptions(allow_deferral=True, **{random.choice(("targets", "excludes")): chosen})


def check_deferred_objects(plan, at_first, before, after):
    """They stay as they are, and so does what they used when the first round began."""
    blocks = {each.address for each in plan.deferred if each.kind != "destroy"}
    waiting = [id for id, (at, _) in before.items() if str(at.instance.config) in blocks]
    for id in waiting:
        assert peek(after[id][1]) == peek(before[id][1])
    if not any(EARLY in warning for warning in warnings(plan)):
        forgotten = {c.before.items["id"] for c in plan.changes if c.action is Action.FORGET}
        for gone in (before.keys() - after.keys() - forgotten) & at_first.keys():
            for id in at_first.keys() & waiting:
                assert not depends(at_first[id], at_first[gone]), f"{id} still uses {gone}"


class Run:
    def __init__(self, bench):
        self.bench = bench

    def rounds(self, options, random=None):
        """With `random`, any round may fail or be the last. Gives the errors of a refused plan."""
        bench, at_first = self.bench, managed(self.bench.state())
        while True:
            bench.world.behave()
            plan = bench.root.plan(PlanRequest(options)).result()
            if plan.errored:
                return errors(plan)
            if random and random.random() < 0.4:
                inject_failures(random, bench.world, plan)
            failures = errors(bench.carry_out(plan))
            assert set(failures) <= ({"Injected"} if random else set())
            self.check(plan, at_first)
            if failures or not plan.deferred or (random and random.random() < 0.1):
                return []
            options = next_round(plan)

    def check(self, plan, at_first):
        world = self.bench.world
        before, after = managed(plan.prior_state), managed(self.bench.state())
        forgets = {to_plain(c.before)["id"] for c in plan.changes if c.action is Action.FORGET}
        for id in forgets - after.keys():
            world.remove(id)
        assert after.keys() == world.objects().keys()
        check_order(world.calls(), before, after)
        check_order(world.calls(), at_first, at_first)
        check_values(world)
        check_deferred_objects(plan, at_first, before, after)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROUNDS_SEEDS", "12"))))
def test_no_round_loses_or_duplicates_an_object_and_clean_rounds_converge(bench, seed):
    random, run = Random(seed), Run(bench)
    editor = LateEditor(random, KINDS, TRAITS, forgets=True)
    for _ in range(5):
        bench.write_files(files(editor.root, SCRIPTED))
        options = choose_options(random, editor.root)
        refusals = run.rounds(options, random)
        assert options is not IN_ROUNDS or set(refusals) <= REFUSALS
        for _ in range(random.randint(1, 3)):
            editor.edit()
    bench.write_files(files(editor.root, SCRIPTED))
    if refusals := run.rounds(IN_ROUNDS):
        assert set(refusals) <= REFUSALS
        return
    assert bench.plan().is_empty
    names = [thing["name"] for thing in bench.world.objects().values()]
    assert len(names) == len(set(names))
    bench.apply(mode="destroy")
    assert bench.world.objects() == {}


def test_rounds_reach_the_state_that_opentofu_reaches_by_exclusion(tmp_path):
    tally = Counter()
    for seed in range(5, 9):
        assert list(play(seed, 2, tmp_path / str(seed), tally)) == []
    assert tally["compared"] >= 4
