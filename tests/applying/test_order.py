from iac_core.events import GraphBuilt
from tests.support.bench import actions, errors, lifecycle, lookup, thing
from tests.support.configurations import block

FIRST = lifecycle("create_before_destroy = true")
ON_A, ON_B = (f"value = scripted_thing.{name}.id" for name in "ab")


def creating_first(bench):
    return {name for name, stored in bench.stored().items() if stored.create_before_destroy}


def test_create_before_destroy_spreads_to_dependencies_and_not_to_dependents(bench):
    bench.apply(
        thing("a"),
        thing("b", ON_A),
        thing("c", ON_B, FIRST),
        thing("d", "value = scripted_thing.c.id"),
    )
    assert creating_first(bench) == {"a", "b", "c"}
    planned = actions(bench.plan(replace=["a", "d"]))
    assert (planned["a"], planned["d"]) == ("create-then-delete", "delete-then-create")


def test_the_stored_create_before_destroy_holds_once_the_block_is_gone(bench):
    bench.apply(thing("a", FIRST), thing("b", ON_A))
    bench.slow_down()
    bench.apply(thing("b"))
    assert bench.ran_in_order("update b", "delete a")


def test_creates_and_updates_wait_for_what_they_refer_to(bench):
    bench.slow_down()
    for verb in ("create", "update"):
        local = block("locals", "given = scripted_thing.a.value")
        bench.apply(thing("b", "value = local.given"), local, thing("a", f'value = "{verb}"'))
        assert bench.ran_in_order(f"{verb} a", f"{verb} b")


def test_a_delete_waits_for_the_deletes_of_its_stored_dependents(bench):
    bench.apply(thing("a"), thing("b", ON_A), thing("c", ON_B), thing("d", ON_A))
    bench.slow_down()
    bench.apply("")
    assert bench.ran_in_order("delete c", "delete b", "delete a")
    assert bench.ran_in_order("delete d", "delete a")


def test_an_update_waits_for_a_delete_on_either_side_of_a_dependency(bench):
    bench.apply(thing("a"), thing("b", ON_A), thing("c", ON_B))
    bench.slow_down()
    bench.apply(thing("a", 'value = "new"'), thing("c"))
    assert bench.ran_in_order("delete b", "update a")
    assert bench.ran_in_order("delete b", "update c")


def test_replacements_delete_inwards_and_create_outwards(bench):
    bench.apply(thing("a"), thing("b", "force = scripted_thing.a.id"))
    bench.slow_down()
    bench.apply(replace=["a"])
    assert bench.ran_in_order("delete b", "delete a", "create a", "create b")


def test_stored_dependencies_never_join_two_instances_of_a_module(bench):
    inside = block('variable "n"') + thing("a", label="a${var.n}")
    inside += thing("b", ON_A, label="b${var.n}")
    call = block('module "m"', 'source = "./m"', "count = 2", "n = count.index")
    bench.write(call, m=inside)
    bench.apply()
    bench.world.on("apply", "b0", fail="Stuck")
    bench.attempt(mode="destroy")
    assert set(bench.stored()) == {"module.m[0].a", "module.m[0].b"}


def test_creating_first_reverses_the_waits_for_a_delete(bench):
    bench.apply(thing("a", FIRST), thing("b", ON_A))
    bench.slow_down()
    bench.apply(replace=["a"])
    assert bench.ran_in_order("create a", "update b", "delete a")
    assert list(bench.world.objects()) == ["a-2", "b-1"]


def test_the_old_object_stays_current_if_the_create_returns_nothing(bench):
    bench.apply(thing("a", FIRST))
    bench.world.on("apply", action="create", fail="No room")
    assert errors(bench.attempt(replace=["a"])) == ["No room"]
    assert list(bench.stored()) == ["a"]
    assert bench.attributes("a")["id"] == "a-1"


def test_an_object_whose_delete_fails_stays_deposed_for_the_next_plan(bench):
    bench.apply(thing("a", FIRST))
    bench.world.on("apply", action="delete", fail="In use", times=1)
    bench.attempt(replace=["a"])
    assert [bench.attributes(name)["id"] for name in ("a", "a (deposed)")] == ["a-2", "a-1"]
    bench.apply()
    assert list(bench.world.objects()) == ["a-2"]
    assert list(bench.stored()) == ["a"]


def test_stored_dependencies_are_transitive_sorted_and_without_keys(bench):
    bench.apply(
        thing("z", "count = 1"),
        thing("none", "count = 0", "value = scripted_thing.z[0].id"),
        lookup("d"),
        thing("b", "value = data.scripted_thing.d.id", "depends_on = [scripted_thing.none]"),
    )
    expected = ("data.scripted_thing.d", "scripted_thing.none", "scripted_thing.z")
    assert bench.stored()["b"].dependencies == expected


def test_a_refresh_merges_dependencies_and_a_no_op_rewrites_them(bench):
    bench.apply(thing("a"), thing("b"), thing("c", "depends_on = [scripted_thing.a]"))
    rewired = thing("c", "depends_on = [scripted_thing.b]")
    bench.apply(thing("a"), thing("b"), rewired, mode="refresh-only")
    assert bench.stored()["c"].dependencies == ("scripted_thing.a", "scripted_thing.b")
    bench.apply()
    assert bench.stored()["c"].dependencies == ("scripted_thing.b",)


def test_a_failed_delete_keeps_its_dependencies(bench):
    bench.apply(thing("a"), thing("b", ON_A))
    bench.world.on("apply", "b", fail="In use")
    bench.attempt(thing("a"))
    assert bench.stored()["b"].dependencies == ("scripted_thing.a",)


def test_a_wait_between_providers_gives_way_where_it_would_close_a_cycle(bench):
    inner = block('provider "scripted"', 'alias = "inner"', "label = scripted_thing.a.value")
    bench.apply(thing("a", 'value = "old"'), inner, thing("b", "provider = scripted.inner"))
    bench.slow_down()
    bench.apply(thing("a", 'value = "new"'), inner)
    assert bench.ran_in_order("update a", "delete b")


def test_a_reference_to_a_whole_module_waits_for_all_of_it(bench):
    after = thing("b", "depends_on = [module.m]")
    bench.write(after, block('module "m"', 'source = "./m"'), m=thing("a") + thing("z", ON_A))
    bench.slow_down()
    bench.apply()
    assert bench.ran_in_order("create z", "create b")


def test_a_create_waits_for_the_plain_destroys_of_its_type(bench):
    bench.apply(thing("old", "count = 3", label="old${count.index}"))
    bench.slow_down()
    bench.apply(thing("new", "count = 3", label="new${count.index}"))
    assert all(bench.ran_in_order(f"delete old{a}", f"create new{b}") for a in "012" for b in "012")
    nodes = next(event.nodes for event in bench.events if isinstance(event, GraphBuilt))
    (join,) = (n for n, node in enumerate(nodes) if node.label == "all destroys of scripted_thing")
    assert sum(join in node.waits_for for node in nodes) == len(nodes[join].waits_for) == 3


def test_a_failed_destroy_does_not_skip_the_creates_that_only_follow_it(bench):
    bench.apply(thing("old"))
    bench.world.on("apply", "old", action="delete", fail="Busy")
    assert errors(bench.attempt(thing("new"))) == ["Busy"]
    assert set(bench.stored()) == {"old", "new"}


def test_a_create_does_not_wait_for_an_object_that_has_create_before_destroy(bench):
    bench.apply(thing("a", FIRST), thing("user", ON_A))
    bench.slow_down()
    bench.apply(thing("b"), thing("user", ON_B))
    assert bench.ran_in_order("create b", "update user", "delete a")


def test_a_create_waits_only_for_the_destroys_that_make_no_cycle(bench):
    inner = block('provider "scripted"', 'alias = "inner"', "label = local.label")
    fixed = block("locals", 'label = "host"')
    bench.apply(inner, fixed, thing("guest", "provider = scripted.inner"), thing("old"))
    bench.slow_down()
    hosted = block("locals", "label = scripted_thing.host.name")
    bench.apply(inner, hosted, thing("host"), thing("new"))
    assert bench.ran_in_order("delete old", "create host", "delete guest", "create new")
