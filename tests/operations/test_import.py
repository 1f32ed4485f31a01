from iac_core.addresses.parsing import parse_instance
from tests.support.bench import thing
from tests.support.configurations import block


def test_an_instance_is_imported_though_a_value_names_one_that_is_not_yet(bench):
    bench.apply(thing("old"))
    ids = block("locals", "ids = [for n in range(2) : scripted_thing.new[n].id]")
    bench.write(thing("new", "count = 2"), ids, block('output "o"', "value = local.ids"))
    bench.run(bench.root.import_object(parse_instance("scripted_thing.new[0]"), "old-1"))
    assert bench.attributes("new[0]")["id"] == "old-1"
