"""Knows which objects a parent can manage inside its own block, with no address of their own.

If a resource of the child's type held the same object, each would undo any change to the other.
"""

from collections.abc import Iterator, Mapping

from iac_core.config.blocks import Resource
from iac_core.hcl.body import Block
from iac_core.hcl.nodes import TupleConstructor
from iac_core.schema.layout import is_legacy, layout_of
from iac_core.schema.model import BlockSchema

INSTANCE, VOLUME = "aws_instance", "aws_ebs_volume"
_NAMED_OTHERWISE = {
    ("aws_iam_role_policy", "inline_policy"),
    ("aws_iam_role_policy_attachment", "managed_policy_arns"),
}


def inline_arguments(parent: str, schema: BlockSchema, child: str) -> set[str]:
    """Finds the parent's arguments that hold a child type's objects, as `route` does routes."""
    own_words = child.replace(f"{parent}_", "_")
    by_name = {
        name
        for name, attribute in schema.attributes.items()
        if attribute.optional and attribute.computed
        if child.endswith(f"_{name}") or f"_{name}_" in own_words
    }
    return by_name | {name for type, name in _NAMED_OTHERWISE if type == child}


def declares(resource: Resource, schema: BlockSchema, name: str) -> bool:
    """Tells whether a block is sure to manage an argument.

    A `dynamic` block may give no blocks, and any expression but a list may be null.
    """
    ignored = resource.ignore_changes
    if ignored == "all" or any(each.root == name for each in ignored):
        return False
    layout = layout_of(resource.body, schema, is_legacy(schema))
    if name in layout.arguments:
        return isinstance(layout.arguments[name][0].expression, TupleConstructor)
    return name in layout.blocks and any(isinstance(b, Block) for b in layout.blocks[name].written)


def root_volumes(instance: Mapping[str, object]) -> Iterator[str]:
    """Yields the ids of the volumes that an instance is made and destroyed with."""
    devices = instance.get("root_block_device")
    for device in devices if isinstance(devices, list) else ():
        if id := device.get("volume_id"):
            yield id
