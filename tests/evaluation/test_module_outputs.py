from tests.support.bench import thing
from tests.support.configurations import block


def test_an_output_that_the_plan_knew_keeps_its_value_in_the_apply(bench):
    size = block('variable "size"', "nullable = false", "default = [0]")
    call = block('module "m"', 'source = "./m"', 'size = scripted_thing.a.id == "" ? "s" : null')
    bench.write(
        thing("a"),
        call,
        thing("b", "value = module.m.is_default"),
        block('output "value"', "value = scripted_thing.b.value"),
        m=size + block('output "is_default"', "value = var.size == [0]"),
    )
    assert bench.apply().outputs["value"].value == "false"
