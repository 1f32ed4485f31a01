"""The text for each imported resource."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from iac_core.generation.merging import for_each_block
from iac_core.generation.references import References
from iac_core.generation.spelling import Speller, Variables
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


class Composer(Struct, frozen=True):
    references: References
    variables: Variables
    secrets: Secrets

    def text(self, resource: Unwritten, instances: Sequence[Adopted]) -> str:
        """Its block, after the variables for its secrets."""
        labels = resource.name.type, resource.name.name
        declared: list[Block] = []
        blocks: dict[str, Block] = {}
        for each in instances:
            speller = Speller(each.change, self.references, self.variables, self.secrets)
            block = speller.block("resource", labels, each.schema, each.config)
            blocks[str(each.change.address.instance.key)] = block
            declared += speller.declared
        if instances[0].change.address.instance.key is not None:
            block = for_each_block(blocks)
        return blocks_text([*declared, replace(block, meta={**resource.provider, **block.meta})])
