"""A reference is written only where there is no doubt, and never closes a cycle."""

from collections import defaultdict

import pytest

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ObjectAddress
from iac_core.genconfig.references import References
from iac_core.plans.model import Action, Change
from iac_core.schema.model import BlockSchema, ProviderSchema
from iac_core.values.model import ObjectValue
from tests.support.scripted import SOURCE

VPC = "vpc-0a1b2c3d4e"

SCHEMAS = defaultdict(lambda: ProviderSchema(BlockSchema()))


def change(address, id, action=Action.NO_OP, **more):
    value, provider = ObjectValue({"id": id, **more}), ProviderAddress(source=SOURCE, path=())
    return Change(ObjectAddress(parse_instance(address)), provider, action, value, value)


USER = change("x_user.u", "u")
BUCKET, POLICY = change("x_bucket.b", "logs"), change("x_bucket_policy.p", "logs")


@pytest.mark.parametrize(
    ("owners", "argument", "text", "written"),
    [
        ([change('x_vpc.a["k"]', VPC)], "network", VPC, 'x_vpc.a["k"].id'),
        ([change("x_role.r", "app", arn="arn:x:app")], "policy", "arn:x:app", "x_role.r.arn"),
        ([change("x_role.r", "app")], "role", "app", "x_role.r.id"),
        ([change("x_role.r", "app")], "name", "app", None),
        ([change("x_role.r", "backup-20240101")], "tags", "backup-20240101", None),
        ([POLICY, BUCKET], "bucket", "logs", "x_bucket.b.id"),
        ([change("x_vpc.a", VPC), change("x_vpc.b", VPC)], "vpc_id", VPC, None),
        ([change("module.m.x_vpc.a", VPC)], "vpc_id", VPC, None),
        ([change("x_vpc.a", VPC, Action.DELETE_THEN_CREATE)], "vpc_id", VPC, None),
        ([change("x_vpc.a", VPC, Action.DELETE)], "vpc_id", VPC, None),
    ],
)
def test_what_is_referred_to(owners, argument, text, written):
    assert References([USER, *owners], {}, SCHEMAS).to(text, USER, argument) == written


def test_nothing_refers_to_itself_or_to_what_needs_it():
    a, b, c = (change(f"x_group.{name}", f"sg-0000000{name}") for name in "abc")
    blocks = [each.address.instance.config for each in (a, b, c)]
    references = References([a, b, c], {blocks[2]: {blocks[1]}}, SCHEMAS)
    assert references.to("sg-0000000a", a, "groups") is None
    assert references.to("sg-0000000a", b, "groups") == "x_group.a.id"
    assert references.to("sg-0000000b", a, "groups") is None
    assert references.to("sg-0000000c", a, "groups") is None
