"""Reads a folder's state with no event loop or provider, for commands that need nothing else."""

from concurrent.futures import ThreadPoolExecutor

from iac_core.diagnostics import Diagnostic
from iac_core.engine.errors import fit_for_users
from iac_core.engine.settings import Settings
from iac_core.engine.site import Site
from iac_core.engine.stack import deep_stacks
from iac_core.masking.secrets import Secrets
from iac_core.state.model import State


def stored_state(settings: Settings, secrets: Secrets) -> tuple[State, list[Diagnostic]]:
    """With any warnings. It takes no lock."""
    with fit_for_users(secrets, lambda: ()):
        site = Site(settings, secrets)
        with deep_stacks():
            state = ThreadPoolExecutor(1).submit(lambda: site.state(site.store))
        return state.result(), list(site.diagnostics)
