"""Decodes `terraform` blocks."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from iac_core.config.block_reader import at_most_one
from iac_core.config.blocks import RequiredProvider
from iac_core.config.language import check_edition, check_required_version, refuse_experiments
from iac_core.config.meta_arguments import check_local_name
from iac_core.config.provider_blocks import decode_required_provider
from iac_core.diagnostics import Diagnostics, collecting, error
from iac_core.hcl.body import Block, Body, BodySpec, Content
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.nodes import Expression

_SPEC = BodySpec(
    frozenset({"required_version", "experiments", "language"}),
    blocks={
        "backend": ("type",),
        "cloud": (),
        "required_providers": (),
        "provider_meta": ("provider",),
        "encryption": (),
    },
)


class TerraformSettings:
    """Merges a module's `terraform` blocks: those of ordinary files, then each override's."""

    def __init__(self, layers: Iterable[Sequence[Block]], diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self._versions: list[Expression] = []
        self.required_providers: dict[str, RequiredProvider] = {}
        self.provider_meta: dict[str, Body] = {}
        self.backend: Block | None = None
        self.encryption: Block | None = None
        for blocks in layers:
            self._add([block.body.content(_SPEC, diagnostics) for block in blocks])
        for version in self._versions:
            with collecting(diagnostics):
                check_required_version(version)

    def _add(self, contents: list[Content]) -> None:
        def arguments(name: str) -> list[Expression]:
            return [c.arguments[name].expression for c in contents if name in c.arguments]

        def blocks(*types: str) -> list[Block]:
            return [block for c in contents for block in c.blocks if block.type in types]

        self._versions = arguments("required_version") or self._versions
        for expression in arguments("language"):
            with collecting(self._diagnostics):
                check_edition(expression, "TF2021")
        for expression in arguments("experiments"):
            with collecting(self._diagnostics):
                refuse_experiments(expression)
        if backend := at_most_one(blocks("backend", "cloud"), self._diagnostics):
            self.backend = replace(backend, labels=backend.labels or ("cloud",))
        if encryption := at_most_one(blocks("encryption"), self._diagnostics):
            self._set_encryption(encryption)
        if required := at_most_one(blocks("required_providers"), self._diagnostics):
            for name, argument in required.body.just_arguments(self._diagnostics).items():
                with collecting(self._diagnostics):
                    self.required_providers[name] = decode_required_provider(argument)
        for block in blocks("provider_meta"):
            with collecting(self._diagnostics):
                self._add_meta(block)

    def _set_encryption(self, block: Block) -> None:
        if self.encryption:
            self._diagnostics.error(
                "Unsupported override",
                f"Overriding the encryption block at {self.encryption.header} is not supported. "
                "Keep the whole of it in one file.",
                block.header,
            )
        self.encryption = block

    def _add_meta(self, block: Block) -> None:
        (name,) = block.labels
        check_local_name(name, block.header)
        if name in self.provider_meta:
            raise error("Duplicate provider_meta block", f'"{name}" has one already.', block.header)
        self.provider_meta[name] = block.body
        for argument in block.body.just_arguments(self._diagnostics).values():
            constant(argument.expression)
