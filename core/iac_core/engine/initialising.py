"""`init`: the backend, then modules, then providers."""

from iac_core.backends.migration import init_backend
from iac_core.config.tree import Requirement
from iac_core.config.versions import Constraints
from iac_core.engine.job import Job, providers_needed
from iac_core.engine.settings import InitOptions
from iac_core.events import Phase
from iac_core.install.cli_config import CliConfig
from iac_core.install.modules.installer import ModuleInstaller
from iac_core.install.providers.installer import install_providers, stoppable
from iac_core.state.model import State


def initialise(job: Job, options: InitOptions) -> None:
    site, settings, sink = job.site, job.site.settings, job.run.sink
    with job.phase(Phase.INIT):
        state = _backend_state(job, options) if options.backend else State()
        cli_config = CliConfig.load(settings.environ, settings.folder, settings.original_folder)
        job.run.report(cli_config.warnings())
        installer = None
        if options.get_modules:
            installer = ModuleInstaller(
                settings.folder,
                site.data_dir,
                cli_config,
                upgrade=options.upgrade,
                sink=stoppable(sink, job.stop.is_set),
                default_host=site.default_host(state),
            )
        try:
            configuration = site.configuration(state, installer, standalone=False)
            needed = providers_needed(configuration, state)
            if tests := site.test_files():
                from iac_core.engine.testing_files import suite_of

                needed = {
                    **needed,
                    **suite_of(site, configuration, tests, installer).requirements(),
                }
        finally:
            if installer:
                installer.save()
        if not options.providers:
            return
        requirements = {
            source: requirement or Requirement(Constraints(), None)
            for source, requirement in needed.items()
        }
        install_providers(
            settings.folder,
            site.data_dir,
            requirements,
            cli_config,
            plugin_dirs=options.plugin_dirs,
            upgrade=options.upgrade,
            readonly_lock=options.readonly_lock,
            sink=sink,
            give_up=job.stop.is_set,
            diagnostics=site.diagnostics,
        )
        site.diagnostics.raise_errors()
        job.run.report(site.diagnostics)


def _backend_state(job: Job, options: InitOptions) -> State:
    site, settings = job.site, job.site.settings
    backend = init_backend(
        settings.folder,
        settings.environ,
        site.root.backend,
        site.root.encryption,
        site.loader.static_context(),
        overrides=options.backend_config,
        migrate=options.migrate_state,
        force_copy=options.force_copy,
        reconfigure=options.reconfigure,
        confirm=options.confirm,
        locking=job.locking,
        sink=job.run.sink,
        report=job.run.report,
    )
    return backend.store(site.workspace).read()
