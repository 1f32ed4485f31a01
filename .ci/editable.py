"""A build hook: an editable install gets the bytecode that pip gives any other."""

from compileall import compile_dir
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileInPlace(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            for package in self.build_config.packages:
                compile_dir(package, quiet=1)
