"""Knows the listed objects that nobody means to adopt, which no schema tells."""

from collections.abc import Callable

from iac_core.listing.model import Found

CONTENTS = frozenset({"aws_s3_object", "aws_secretsmanager_secret_version"})
"""These types are data that people keep in infrastructure, so they are listed only by name."""
TOLD_BY_OBJECT = frozenset(
    {
        "aws_route",
        "aws_route_table_association",
        "aws_security_group",
        "aws_vpc_security_group_egress_rule",
        "aws_vpc_security_group_ingress_rule",
    }
)
"""For these types the identity does not tell whether an object is built in, or whose it is."""


def _is_apex_record(record: Found) -> bool:
    zone = (record.parent.attribute("name") or record.parent.display_name) if record.parent else ""
    is_apex = record.attribute("name").rstrip(".") == zone.rstrip(".")
    return is_apex and record.attribute("type") in ("NS", "SOA")


def _is_main_association(link: Found) -> bool:
    has_target = link.attribute("subnet_id") or link.attribute("gateway_id")
    return bool(link.attribute("route_table_id")) and not has_target


_BUILT_IN: dict[str, Callable[[Found], bool]] = {
    "aws_kms_alias": lambda alias: alias.attribute("name").startswith("alias/aws/"),
    "aws_route": lambda route: route.attribute("gateway_id") == "local",
    "aws_route53_record": _is_apex_record,
    "aws_route_table_association": _is_main_association,
    "aws_security_group": lambda group: group.attribute("name") == "default",
}


def is_built_in(found: Found) -> bool:
    """Tells whether the service made the object, and lets nobody create or destroy it."""
    return found.type in _BUILT_IN and _BUILT_IN[found.type](found)
