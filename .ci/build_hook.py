"""A build hook that does once what a first run would otherwise do.

Every install gets the parser's tables, and an editable one the bytecode that pip gives any other.
"""

import sys
from compileall import compile_dir
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Prepare(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(self.root, "core")))
        from iac_core.hcl.syntax.grammar import install_tables

        build_data["artifacts"].append(install_tables().name)
        if version == "editable":
            for package in self.build_config.packages:
                compile_dir(package, quiet=1)
