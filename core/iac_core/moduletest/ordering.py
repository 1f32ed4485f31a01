"""Works out which earlier runs a run block must wait for."""

from collections.abc import Iterator

from iac_core.diagnostics import Diagnostics
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.body import Body
from iac_core.hcl.nodes import Expression, path_of
from iac_core.hcl.syntax.native_body import NativeBody
from iac_core.moduletest.blocks import RunBlock, SuiteFile
from iac_core.values.paths import step_key


def awaited_runs(file: SuiteFile, position: int) -> list[int]:
    """Two runs overlap only if both are parallel, and they share neither a state nor outputs."""
    run = file.runs[position]
    read = _runs_read(file, run) if run.parallel else set()
    return [
        earlier
        for earlier, other in enumerate(file.runs[:position])
        if not (run.parallel and other.parallel)
        or other.state_key == run.state_key
        or other.name in read
    ]


def _runs_read(file: SuiteFile, run: RunBlock) -> set[object]:
    traversals = (each for written in _expressions(file, run) for each in free_traversals(written))
    return {
        step_key(step)
        for each in traversals
        if each.root == "run"
        for step in path_of(each.steps[:1])
    }


def _expressions(file: SuiteFile, run: RunBlock) -> Iterator[Expression]:
    yield from (*file.variables.values(), *run.variables.values())
    for assertion in run.assertions:
        yield from (assertion.condition, assertion.error_message)
    overrides = run.overrides.over(file.overrides)
    given = [*overrides.resources.values(), *overrides.modules.values()]
    for provider in file.providers.values():
        yield from _arguments(provider.block.body)
        yield from filter(None, [provider.block.for_each])
        if mock := provider.mock:
            given += [*mock.defaults.values(), *mock.overrides.values()]
    yield from (each.expression for each in given if each.expression)


def _arguments(body: Body) -> Iterator[Expression]:
    if not isinstance(body, NativeBody):
        yield from (each.expression for each in body.just_arguments(Diagnostics()).values())
        return
    yield from (each.expression for each in body.arguments.values())
    for block in body.blocks:
        yield from _arguments(block.body)
