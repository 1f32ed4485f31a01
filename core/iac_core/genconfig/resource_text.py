"""Writes the text for each imported resource."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import Key, ResourceName
from iac_core.genconfig.arguments import Speller
from iac_core.genconfig.names import Namespace, SecretVariables
from iac_core.genconfig.references import References
from iac_core.genconfig.repair import Precedent
from iac_core.genconfig.repetition import counted_blocks, for_each_block
from iac_core.hcl.write.blocks import BlockCode, Expr, blocks_text
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Change
from iac_core.providers.protocol import ProviderDiagnostics
from iac_core.schema.model import BlockSchema
from iac_core.values.model import Value


class Adopted(Struct, frozen=True):
    """Represents an imported object, with the configuration found for it."""

    change: Change
    schema: BlockSchema
    config: Value
    ignored: Sequence[str] = ()
    errors: ProviderDiagnostics = ()
    """The provider rejects even the best configuration with these errors."""
    precedents: Mapping[tuple[str, ...], Precedent | None] = {}
    """`precedents` holds what each search found, by the arguments that it ignored."""


class Composer(Struct, frozen=True):
    references: References
    variables: SecretVariables
    locals: Namespace
    secrets: Secrets

    def text(
        self, resource: ResourceName, provider: Mapping[str, Expr], instances: Sequence[Adopted]
    ) -> str:
        """Writes the resource's block, after any new blocks that it refers to."""
        labels = resource.type, resource.name
        declared: list[BlockCode] = []
        blocks: dict[Key, BlockCode] = {}
        for each in instances:
            speller = Speller(each.change, self.references, self.variables, self.secrets)
            key = each.change.address.instance.key
            blocks[key] = speller.block("resource", labels, each.schema, each.config)
            declared += speller.declared
        *tables, block = self._merged(blocks, resource.name)
        inner = list(block.blocks)
        if ignored := sorted({name for each in instances for name in each.ignored}):
            inner.append(BlockCode("lifecycle", (), {"ignore_changes": [*ignored]}))
        meta = {**provider, **block.meta}
        return blocks_text([*declared, *tables, replace(block, meta=meta, blocks=inner)])

    def _merged(self, blocks: Mapping[Key, BlockCode], name: str) -> list[BlockCode]:
        """Returns one block for all the instances, after the table that it reads, if any."""
        if None in blocks:
            return [blocks[None]]
        if named := {key: block for key, block in blocks.items() if isinstance(key, str)}:
            return [for_each_block(named)]
        return counted_blocks(list(blocks.values()), self.locals.free(name))
