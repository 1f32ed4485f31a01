"""`test`, from the folder to the verdict, and what `init` and `validate` need of test files."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from threading import Event

from msgspec.structs import replace

from iac_core.backends.rescue import keep_copy
from iac_core.config.inputs import Inputs, automatic_files
from iac_core.config.loader import ModuleLocator
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics, did_you_mean
from iac_core.engine.job import Job
from iac_core.engine.settings import SuiteOptions
from iac_core.engine.site import Site
from iac_core.evaluation.building import build_graph
from iac_core.evaluation.validation import validate
from iac_core.install.modules import InstalledModules
from iac_core.providers.local_exec import LocalExec
from iac_core.state.file import encode_state
from iac_core.state.model import State
from iac_core.testing.results import News, SuiteResult
from iac_core.testing.runner import play_suite
from iac_core.testing.suite import Suite, load_suite
from iac_core.testing.trial import Bench


def suite_of(
    site: Site, root: Configuration, names: Sequence[str], modules: ModuleLocator | None = None
) -> Suite:
    folder = site.settings.folder
    modules = modules or InstalledModules(folder, site.data_dir)
    suite = load_suite(folder, names, root, modules, site.loader_at, site.diagnostics)
    site.diagnostics.raise_errors()
    return suite


async def validate_tests(job: Job, root: Configuration, names: Sequence[str]) -> None:
    """Each helper is checked once, however many runs use it."""
    suite, diagnostics = suite_of(job.site, root, names), Diagnostics()
    job.run.report(job.site.diagnostics)
    for helper in {each.root.module.folder: each for each in suite.helpers.values()}.values():
        await job.pool.load(job.site.installed, helper.requirements)
        graph = build_graph(helper, job.pool.schemas, diagnostics)
        job.run.report(diagnostics)
        await validate(graph, job.run, job.surroundings(), set(graph.nodes))


async def run_tests(job: Job, options: SuiteOptions, tell: Callable[[News], None]) -> SuiteResult:
    """Never opens the backend."""
    site, folder = job.site, job.site.settings.folder
    own_files = automatic_files(folder, site.settings.test_directory or "")
    site.inputs = Inputs.of_flags(folder, own_files).over(site.inputs)
    root = job.configuration = site.configuration(State(), standalone=False)
    suite = suite_of(site, root, _chosen(site, options))
    revive = partial(job.pool.load, site.installed, suite.requirements())
    await revive()
    job.run.report(site.diagnostics)
    local_exec, abandoned = LocalExec(folder, site.settings.environ), Event()

    def abandon() -> None:
        abandoned.set()
        local_exec.stop()

    job.on_hard_stop = abandon
    bench = Bench(
        job.run,
        job.surroundings(),
        local_exec,
        revive,
        abandoned.is_set,
        partial(_keep, site),
        tell,
        options.verbose,
    )
    return await play_suite(suite, bench)


def _chosen(site: Site, options: SuiteOptions) -> list[str]:
    names = site.test_files()
    wanted = [os.path.normpath(name) for name in options.only]
    for name in wanted:
        if name not in names:
            detail = f"-filter names {name}, which is not a test file.{did_you_mean(name, names)}"
            site.diagnostics.warning("Unknown test file", detail)
    return [name for name in names if name in wanted or not wanted]


def _keep(site: Site, state: State) -> str:
    from uuid import uuid4

    folder = site.settings.folder
    data = encode_state(replace(state, lineage=str(uuid4()), serial=1))
    path = keep_copy(data, folder / "errored_test.tfstate")
    return str(path.relative_to(folder) if path.parent == folder else path) if path else ""
