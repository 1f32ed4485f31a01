"""Decodes `provisioner` and `connection` blocks."""

from collections.abc import Iterable

from iac_core.config.block_reader import ESCAPE, BlockReader
from iac_core.config.blocks import Provisioner
from iac_core.config.meta_arguments import chain_of, unquoted
from iac_core.diagnostics import Diagnostics, collecting, error
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.body import Argument, Block, Body, BodySpec
from iac_core.hcl.syntax.native_body import NativeBody
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.types import BOOL, NUMBER, STRING

_SPEC = BodySpec(
    frozenset({"when", "on_failure"}), blocks={ESCAPE: (), "connection": (), "lifecycle": ()}
)
_LOGIN = ("host", "host_key", "user", "password", "private_key", "certificate")
_TEXTS = (
    *_LOGIN,
    *(f"bastion_{name}" for name in _LOGIN),
    *(f"proxy_{name}" for name in ("scheme", "host", "user_name", "user_password")),
    *("type", "timeout", "script_path", "target_platform", "agent_identity", "cacert"),
)
CONNECTION_SCHEMA = BlockSchema(
    dict.fromkeys(_TEXTS, Attribute(STRING, optional=True))
    | dict.fromkeys(("port", "bastion_port", "proxy_port"), Attribute(NUMBER, optional=True))
    | dict.fromkeys(("agent", "https", "insecure", "use_ntlm"), Attribute(BOOL, optional=True))
)
_CONNECTION = BodySpec(frozenset(CONNECTION_SCHEMA.attributes))


def connection_body(provisioner: Provisioner) -> Body:
    """Merges the resource's `connection` block and the provisioner's own."""
    return NativeBody({each.name: each for each in provisioner.connection}, [], provisioner.range)


def provisioners(owner: BlockReader) -> tuple[Provisioner, ...]:
    shared = owner.single("connection")
    found = []
    for block in owner.blocks("provisioner"):
        with collecting(owner.diagnostics):
            found.append(_provisioner(block, shared, owner.diagnostics))
    return tuple(found)


def _provisioner(block: Block, shared: Block | None, diagnostics: Diagnostics) -> Provisioner:
    (type,) = block.labels
    parts = BlockReader([block], _SPEC, diagnostics)
    parts.reserve("lifecycle")
    on_destroy = _chooses(parts, "when", "destroy", otherwise="create")
    continues = _chooses(parts, "on_failure", "continue", otherwise="fail")
    connection = _connection([b for b in (shared, parts.single("connection")) if b], diagnostics)
    if on_destroy:
        # A stray block is reported when the body is decoded.
        arguments = parts.rest.just_arguments(Diagnostics())
        _check_self_contained([*arguments.values(), *connection], diagnostics)
    return Provisioner(type, parts.range, parts.rest, on_destroy, continues, tuple(connection))


def _chooses(parts: BlockReader, name: str, keyword: str, otherwise: str) -> bool:
    expression = parts.expression(name)
    if expression is None:
        return False
    written = unquoted(expression, parts.diagnostics)
    if written is None or written.steps or written.root not in (keyword, otherwise):
        raise error(
            f'Invalid "{name}" keyword', f"Write {otherwise} or {keyword}.", expression.range
        )
    return written.root == keyword


def _connection(blocks: list[Block], diagnostics: Diagnostics) -> list[Argument]:
    arguments = [
        argument
        for block in blocks
        for argument in block.body.content(_CONNECTION, diagnostics).arguments.values()
    ]
    if blocks and not any(argument.name == "host" for argument in arguments):
        diagnostics.error(
            "Missing required argument", 'A connection needs a "host".', blocks[-1].header
        )
    return arguments


def _check_self_contained(arguments: Iterable[Argument], diagnostics: Diagnostics) -> None:
    for argument in arguments:
        for traversal in free_traversals(argument.expression):
            if traversal.root in ("self", "path", "terraform", "tofu"):
                continue
            if chain_of(traversal) not in (["count", "index"], ["each", "key"]):
                diagnostics.error(
                    "Invalid reference from destroy provisioner",
                    "What else it refers to may be gone by then, so it may use only self, "
                    "count.index and each.key. Keep the value in an attribute of the resource.",
                    traversal.range,
                )
