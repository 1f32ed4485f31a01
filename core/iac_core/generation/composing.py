"""The text for each imported resource."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from iac_core.generation.merging import counted_blocks, for_each_block
from iac_core.generation.names import Namespace, Variables
from iac_core.generation.references import References
from iac_core.generation.spelling import Speller
from iac_core.generation.syntax import Block, blocks_text
from iac_core.generation.unwritten import Unwritten
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Change
from iac_core.schema.model import BlockSchema
from iac_core.values.model import Value


class Adopted(Struct, frozen=True):
    """An imported object, with the configuration found for it."""

    change: Change
    schema: BlockSchema
    config: Value
    ignored: Sequence[str] = ()


class Composer(Struct, frozen=True):
    references: References
    variables: Variables
    locals: Namespace
    secrets: Secrets

    def text(self, resource: Unwritten, instances: Sequence[Adopted]) -> str:
        """Its block, after whatever that refers to and is new."""
        labels = resource.name.type, resource.name.name
        declared: list[Block] = []
        blocks: dict[str, Block] = {}
        for each in instances:
            speller = Speller(each.change, self.references, self.variables, self.secrets)
            block = speller.block("resource", labels, each.schema, each.config)
            blocks[str(each.change.address.instance.key)] = block
            declared += speller.declared
        key = instances[0].change.address.instance.key
        if isinstance(key, str):
            block = for_each_block(blocks)
        elif key is not None:
            *tables, block = counted_blocks(list(blocks.values()), self.locals.free(labels[1]))
            declared += tables
        inner = list(block.blocks)
        if ignored := sorted({name for each in instances for name in each.ignored}):
            inner.append(Block("lifecycle", (), {"ignore_changes": [*ignored]}))
        meta = {**resource.provider, **block.meta}
        return blocks_text([*declared, replace(block, meta=meta, blocks=inner)])
