"""Finds, from a provider's schemas, which resource type an object of another type belongs to.

`aws_iam_role_policy` is listed by `role_name`. Its own type's first words and that argument's noun
spell `aws_iam_role`, which has a `name`. Where the names do not agree so, there is no link.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from msgspec import Struct

from iac_core.schema.model import ProviderSchema

_ARGUMENT = re.compile(r"(.+?)(?:_(id|arn|name|url)s?)?")
_NAMES_NO_TYPE = ("id", "arn", "name", "type")


class ParentLink(Struct, frozen=True):
    type: str
    attributes: Mapping[str, str]
    """`attributes` maps each of the child's arguments to the parent's attribute that fills it."""
    is_required: bool
    """The child type can be listed only for one parent at a time."""


def required_to_list(schema: ProviderSchema, type: str) -> list[str]:
    block = schema.lists[type].block
    arguments = [name for name, each in block.attributes.items() if each.required]
    return sorted(arguments + [name for name, each in block.blocks.items() if each.min_items])


def parent_link(schema: ProviderSchema, type: str, parents: Container[str]) -> ParentLink | None:
    """Links a type that can be listed to one of `parents`."""
    if arguments := required_to_list(schema, type):
        return next(_filling(schema, type, arguments, parents), None)
    attributes = schema.resources[type].block.attributes
    links = [
        ParentLink(parent, {name: attribute}, is_required=False)
        for name in sorted(attributes)
        if attributes[name].required
        for parent, attribute in _named_by(schema, type, name, parents)
    ]
    # A role's attachment names a policy too, but it is the role's.
    return min(links, key=lambda link: not type.startswith(f"{link.type}_"), default=None)


def _filling(
    schema: ProviderSchema, type: str, arguments: Sequence[str], parents: Container[str]
) -> Iterator[ParentLink]:
    """One argument names the parent, which must hold the others under their own names."""
    named = [
        (parent, {argument: attribute})
        for argument in arguments
        for parent, attribute in _named_by(schema, type, argument, parents)
    ]
    if (stem := type.rpartition("_")[0]) in parents:
        named.append((stem, {}))
    for parent, given in named:
        attributes = {name: name for name in arguments} | given
        if all(each in schema.resources[parent].block.attributes for each in attributes.values()):
            yield ParentLink(parent, attributes, is_required=True)


def _named_by(
    schema: ProviderSchema, type: str, argument: str, parents: Container[str]
) -> Iterator[tuple[str, str]]:
    """Yields the type and attribute that an argument names, if there is one."""
    match = _ARGUMENT.fullmatch(argument)
    assert match
    noun, suffix, words = match[1], match[2] or "name", type.split("_")
    stems = ["_".join(words[:end]) for end in range(len(words) - 1, 0, -1)]
    candidates = [] if noun in _NAMES_NO_TYPE else [f"{stem}_{noun}" for stem in stems]
    if "_" in noun:
        initials = "".join(word[0] for word in noun.split("_") if word)
        candidates += [stem for stem in stems if stem.endswith(f"_{initials}")]
    if argument == "arn" and argument in schema.identities[type].block.attributes:
        # An object that is identified by an ARN which it must be given is a part of another.
        candidates += stems[:1]
    parent = next((each for each in candidates if each in schema.resources), None)
    # A directory bucket's `bucket` is its own name, and not another bucket's.
    if parent and parent != type and parent in parents:
        attributes = schema.resources[parent].block.attributes
        if attribute := next((name for name in (argument, suffix) if name in attributes), None):
            yield parent, attribute
