from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.resources import ObjectAddress
from iac_core.api import CauseKind
from iac_tui.present.plan.why import why_lines
from iac_tui.present.text.lines import plain
from tests.support.bench import thing
from tests.support.many_roots import from_root, output


def at(text):
    return ObjectAddress(parse_instance(text))


def net(repo, region):
    outputs = output("region", "local.region") + output("zone", '"a"', "sensitive = true")
    repo.write("net", f'locals {{ region = "{region}" }}\n', outputs)


def edited(repo):
    net(repo, "north")
    db = thing("db", f"value = {from_root('net', 'region')}")
    idle = thing("idle", f"value = {from_root('net', 'zone')}")
    repo.write("db", db, idle, output("url", "scripted_thing.db.value"), reads=["net"])
    repo.write("app", thing("app", f"value = {from_root('db', 'url')}"), reads=["db"])
    repo.converge()
    net(repo, "south")
    return repo.plan()


def test_a_trail_leads_back_through_each_remote_state_to_the_edit(repo):
    plan = edited(repo)
    found = repo.roots.explain(plan, "app", at("scripted_thing.app")).result()
    (trail,) = found.trails
    assert (trail.cause.root, str(trail.cause)) == ("net", "local.region was edited")
    assert [f"{link.root}:{link.label}" for link in trail] == [
        "app:scripted_thing.app.value",
        f"app:{from_root('db', 'url')}",
        "db:output.url",
        "db:scripted_thing.db.value",
        f"db:{from_root('net', 'region')}",
        "net:output.region",
        "net:local.region",
    ]
    lines = why_lines(found, repo.runtime.mask)
    assert plain(lines[0].line) == "Because local.region was edited, in net  (an edit)"
    assert lines[0].root == "net"


def test_an_output_leads_on_to_what_it_changes_in_readers_and_theirs(repo):
    plan = edited(repo)
    found = repo.roots.explain(plan, "net", "output.region").result()
    assert [f"{root}:{subject}" for root, subject in found.leads_to_readers] == [
        "db:scripted_thing.db",
        "db:output.url",
        "app:scripted_thing.app",
    ]
    assert not repo.roots.explain(plan, "net", "output.zone").result().leads_to_readers


def test_the_changes_of_all_roots_share_one_cause(repo):
    plan = edited(repo)
    causes = repo.roots.causes(plan).result()
    assert causes["app"] and causes["db"]
    assert {(c.root, str(c)) for own in causes.values() for c in own.values()} == {
        ("net", "local.region was edited")
    }


def test_one_roots_own_explanation_ends_at_the_other_roots_output(repo):
    plan = edited(repo)
    found = repo.roots["db"].explain(plan.plans["db"], at("scripted_thing.db")).result()
    cause = found.trails[0].cause
    assert (cause.kind, cause.root, cause.subject) == (CauseKind.OTHER_ROOT, "net", "output.region")


def test_an_unknown_value_is_traced_to_the_object_that_another_root_replaces(chain):
    chain.converge()
    chain.write("net", thing("new"), output("id", "scripted_thing.new.id"))
    plan = chain.plan()
    found = chain.roots.explain(plan, "app", at("scripted_thing.app")).result()
    assert {trail.cause.root for trail in found.trails} == {"net"}
    onward = chain.roots.explain(plan, "net", at("scripted_thing.new")).result()
    assert ("app", at("scripted_thing.app")) in onward.leads_to_readers
