"""What is said after an apply was killed in the middle of a create."""

from iac_core.addresses.parsing import parse_instance
from iac_tui.present.plan.confirmation import confirmation_lines
from iac_tui.present.plan.review import Review
from iac_tui.present.text.lines import joined
from tests.support.bench import actions, errors, thing, warnings
from tests.support.configurations import block


def killed_while_creating(bench):
    """Puts the files back as they were during the call, and returns the id of what it made."""
    journal = bench.folder / "terraform.tfstate.journal"
    bench.world.on("apply", "a", gate="a")
    applying = bench.start_applying(bench.plan(thing("a")))
    bench.world.wait_for("apply")
    left = journal.read_bytes()
    bench.world.open_gate("a")
    applying.result()
    id = bench.attributes("a")["id"]
    for path in bench.folder.glob("terraform.tfstate*"):
        path.unlink()
    journal.write_bytes(left)
    return id


def test_the_warning_ends_with_the_apply_that_imports_the_object(bench):
    id = killed_while_creating(bench)
    assert warnings(bench.plan()) == ["Operation was interrupted"]
    adopting = block("import", "to = scripted_thing.a", f'id = "{id}"')
    assert warnings(bench.apply(thing("a"), adopting)) == []


def test_an_apply_that_creates_it_again_repeats_the_warning(bench):
    killed_while_creating(bench)
    assert warnings(bench.apply()) == ["Operation was interrupted"]


def test_the_confirmation_warns_of_making_it_twice_unless_it_is_imported(bench):
    id = killed_while_creating(bench)
    assert "may exist without being" in joined(confirmation_lines(Review(bench.plan())))
    plan = bench.plan(thing("a"), block("import", "to = scripted_thing.a", f'id = "{id}"'))
    assert "Warning" not in joined(confirmation_lines(Review(plan)))


def test_the_import_command_ends_the_warning_too(bench):
    id = killed_while_creating(bench)
    assert bench.run(bench.root.import_object(parse_instance("scripted_thing.a"), id)) == ()
    assert warnings(bench.plan()) == []


def test_a_change_that_fails_while_it_is_planned_again_is_not_called_interrupted(bench):
    plan = bench.plan(thing("a"))
    bench.world.on("plan", "a", fail="No")
    assert errors(bench.carry_out(plan)) == ["No"]
    assert not list(bench.folder.glob("*.journal"))


def test_nor_is_an_update_that_turns_out_to_change_nothing(bench):
    def blocks(force):
        known_later = 'value = scripted_thing.a.id == "" ? "never" : "same"'
        return thing("a", f'force = "{force}"'), thing("b", known_later)

    bench.apply(*blocks("old"))
    assert actions(bench.plan(*blocks("new")))["b"] == "update"
    assert warnings(bench.apply()) == [] and not list(bench.folder.glob("*.journal"))
