"""`test`, from the folder to the verdict."""

import os
from collections.abc import Callable
from functools import partial
from threading import Event

from iac_core.config.inputs import Inputs, automatic_files
from iac_core.diagnostics import did_you_mean
from iac_core.engine.job import Job
from iac_core.engine.settings import SuiteOptions
from iac_core.engine.site import Site
from iac_core.engine.testing_files import suite_of
from iac_core.moduletest.results import News, SuiteResult
from iac_core.moduletest.runner import play_suite
from iac_core.moduletest.test_run import SuiteContext
from iac_core.operations.test_states import StateFiles
from iac_core.provisioners.local_exec import LocalExec
from iac_core.state.model import State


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
    files = StateFiles(site, job.run)
    files.warn_of_earlier()
    bench = SuiteContext(
        job.run,
        job.environment(),
        local_exec,
        revive,
        abandoned.is_set,
        files,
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
