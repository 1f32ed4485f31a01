import pytest

from iac_core.api import Stop
from iac_core.diagnostics import DiagnosticError
from iac_core.providers.plugin import wire_pb2 as wire
from iac_core.providers.plugin.schemas import provider_schema
from tests.support.bench import errors, thing
from tests.support.scripted import UNKNOWN


@pytest.mark.parametrize(("id", "said"), [([1], ["Invalid answer from provider"]), (UNKNOWN, [])])
def test_an_object_is_recorded_whatever_its_identity(benches, id, said):
    bench = benches(identity_version=0)
    bench.world.on("apply", identity={"id": id})
    assert errors(bench.attempt(thing("a"))) == said
    assert bench.attributes("a")["id"] == "a-1"


def test_a_malformed_schema_is_blamed_on_its_provider():
    answer = wire.SchemaResponse(resources={"toy": b"\xff"})
    schema = provider_schema(6, answer, wire.IdentitySchemasResponse())
    with pytest.raises(DiagnosticError, match="toy is malformed"):
        schema.resources.get("toy")


def test_a_provider_stopped_before_it_was_configured_is_not_used_again(bench):
    bench.write(thing("a"))
    bench.run(bench.root.close())
    bench.world.on("validate", gate="never")
    validating = bench.start(bench.root.validate())
    bench.world.wait_for("validate")
    bench.runtime.stop(Stop.INTERRUPT)
    validating.result(60)
    stopped = bench.world.calls("stop")[0]["pid"]
    bench.world.behave()
    bench.apply()
    assert bench.world.calls("apply")[0]["pid"] != stopped
