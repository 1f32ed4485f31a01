"""`test`, and the reading of test files that `init` and `validate` share with it."""

import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial

from msgspec.structs import replace

from iac_core.config.inputs import Inputs, automatic_files
from iac_core.config.loader import ModuleLocator
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics, did_you_mean
from iac_core.evaluation.graph_builder import build_graph
from iac_core.evaluation.providers import ProviderHost
from iac_core.evaluation.validation import validate
from iac_core.install.modules.installer import InstalledModules
from iac_core.moduletest.results import SuiteResult
from iac_core.moduletest.runner import run_suite
from iac_core.moduletest.suite import Suite, load_suite
from iac_core.moduletest.test_run import SuiteContext
from iac_core.operations.configuration import environment_of, load_modules
from iac_core.operations.context import OperationContext
from iac_core.operations.requests import SuiteRequest
from iac_core.operations.test_files import test_file_names
from iac_core.operations.test_states import StateFiles
from iac_core.provisioners.runner import ProvisionerRunner
from iac_core.state.model import State
from iac_core.stopping import Stop


async def run_tests(context: OperationContext, request: SuiteRequest) -> SuiteResult:
    settings = context.settings
    files = automatic_files(settings.folder, settings.test_directory or "")
    sources = replace(context.sources, test_variables=Inputs.of_flags(settings.folder, files))
    context = replace(context, sources=sources)
    configuration = load_modules(context, context.root_module(), State(), standalone=False)
    suite = load_tests(context, configuration, _chosen(context, request))
    load_providers = partial(context.providers.load, suite.requirements())
    await load_providers()
    provisioners = ProvisionerRunner(settings.folder, settings.environ)
    files_kept = StateFiles(sources, context.run)
    files_kept.warn_of_earlier()
    await context.reading(files_kept.fetch_key)
    resources = AsyncExitStack()

    async def more_providers() -> tuple[ProviderHost, Callable[[], Awaitable[None]]]:
        pool = await resources.enter_async_context(context.providers.sibling())
        for level in (Stop.INTERRUPT, Stop.KILL):
            resources.enter_context(context.stop.on(level, pool.stop))
        return pool, partial(pool.load, suite.requirements())

    suite_context = SuiteContext(
        context.run,
        environment_of(context),
        provisioners,
        load_providers,
        partial(context.stop.reached, Stop.INTERRUPT),
        files_kept,
        request.on_progress,
        more_providers,
        request.run_parallelism,
        request.verbose,
        request.allow_deferral,
    )
    async with resources:
        resources.enter_context(context.stop.on(Stop.INTERRUPT, provisioners.close))
        return await run_suite(suite, suite_context)


def load_tests(
    context: OperationContext,
    root: Configuration,
    names: Sequence[str],
    modules: ModuleLocator | None = None,
) -> Suite:
    folder, sources, diagnostics = context.settings.folder, context.sources, Diagnostics()
    modules = modules or InstalledModules(folder, sources.data_dir)
    left_out = set(test_file_names(context.settings)) - set(names)
    suite = load_suite(folder, names, left_out, root, modules, sources.loader, diagnostics)
    diagnostics.raise_errors()
    context.run.report(diagnostics)
    return suite


async def validate_tests(
    context: OperationContext, root: Configuration, names: Sequence[str]
) -> None:
    """Checks each helper module once, however many runs use it."""
    suite, run, diagnostics = load_tests(context, root, names), context.run, Diagnostics()
    run.report(each for file in suite.files for block in file.runs for each in block.mistakes)
    environment = replace(environment_of(context), under_test=True)
    for helper in {each.root.module.folder: each for each in suite.helpers.values()}.values():
        await context.providers.load(helper.requirements)
        graph = build_graph(helper, context.providers.schemas, diagnostics)
        run.report(diagnostics)
        await validate(graph, run, environment, set(graph.nodes))


def _chosen(context: OperationContext, request: SuiteRequest) -> list[str]:
    names = test_file_names(context.settings)
    wanted = [os.path.normpath(name) for name in request.only]
    for name in wanted:
        if name not in names:
            detail = f"-filter names {name}, which is not a test file.{did_you_mean(name, names)}"
            context.run.warn("Unknown test file", detail)
    return [name for name in names if name in wanted or not wanted]
