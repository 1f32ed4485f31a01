"""Reads a folder's state with no event loop or provider, for commands that need nothing else."""

from concurrent.futures import ThreadPoolExecutor

from iac_core.diagnostics import Diagnostic
from iac_core.engine.errors import fit_for_users
from iac_core.engine.settings import Settings
from iac_core.engine.site import Site
from iac_core.engine.stack import deep_stacks
from iac_core.masking.secrets import Secrets
from iac_core.state.model import State


def stored_state(
    settings: Settings, secrets: Secrets, *, to_show: bool = False
) -> tuple[State, list[Diagnostic]]:
    """With any warnings. It takes no lock. `to_show` also learns other states' secrets in it."""

    def read() -> State:
        state = site.state(site.store)
        if to_show:
            site.remote_secrets.learn_stored(state)
        return state

    with fit_for_users(secrets, lambda: ()):
        site = Site(settings, secrets)
        with deep_stacks():
            state = ThreadPoolExecutor(1).submit(read)
        return state.result(), list(site.diagnostics)
