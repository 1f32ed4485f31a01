"""Reads a folder's test files, for `init` and `validate` as well as `test`."""

from collections.abc import Sequence

from msgspec.structs import replace

from iac_core.config.loader import ModuleLocator
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics
from iac_core.engine.job import Job
from iac_core.engine.site import Site
from iac_core.evaluation.graph_builder import build_graph
from iac_core.evaluation.validation import validate
from iac_core.install.modules.installer import InstalledModules
from iac_core.moduletest.suite import Suite, load_suite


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
    job.run.report(each for file in suite.files for run in file.runs for each in run.mistakes)
    for helper in {each.root.module.folder: each for each in suite.helpers.values()}.values():
        await job.pool.load(job.site.installed, helper.requirements)
        graph = build_graph(helper, job.pool.schemas, diagnostics)
        job.run.report(diagnostics)
        await validate(
            graph, job.run, replace(job.environment(), under_test=True), set(graph.nodes)
        )
