"""Owns one function for each thing that a caller can ask of a root, such as `plan` or `state mv`.

An operation reads the root's files, takes the state's lock and calls the planner or the applier.
It takes a frozen request and returns a frozen result. `iac_core.api` is the way to start one.

Each module is imported when it is first used, so that no command loads another's code.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iac_core.operations import (
        apply as apply,
        console as console,
        cut_off as cut_off,
        discover as discover,
        errors as errors,
        explain as explain,
        files as files,
        generate_config as generate_config,
        graph as graph,
        imports as imports,
        init as init,
        plan as plan,
        policy as policy,
        providers as providers,
        query as query,
        refactor as refactor,
        related as related,
        review as review,
        roots as roots,
        runner as runner,
        show as show,
        sources as sources,
        state as state,
        test as test,
        unrefreshed as unrefreshed,
        validate as validate,
        workspaces as workspaces,
    )
else:

    def __getattr__(name: str) -> object:
        return import_module(f"{__name__}.{name}")
