from iac_core.plans.json.expressions import body_json
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.types import NUMBER, STRING, object_of, set_of
from tests.support.hcl import body

RULES = Attribute(set_of(object_of({"port": NUMBER, "note": STRING})), optional=True)


def test_an_attribute_that_is_written_as_blocks_is_one_expression():
    written = body("inbound { port = 443 }\noutbound { port = 1 }\noutbound { port = var.port }\n")
    assert body_json(written, BlockSchema({"inbound": RULES, "outbound": RULES})) == {
        "inbound": {"constant_value": [{"note": None, "port": 443}]},
        "outbound": {"references": ["var.port"]},
    }
