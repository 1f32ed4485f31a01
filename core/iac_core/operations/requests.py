"""What a caller asks of `init`, `plan` and `test`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.plans.model import PlanOptions

if TYPE_CHECKING:
    from iac_core.moduletest.results import News
    from iac_core.state.model import State


class InitRequest(Struct, frozen=True):
    """The flags of `init`."""

    plugin_dirs: tuple[str, ...] = ()
    upgrade: bool = False
    readonly_lock: bool = False
    get_modules: bool = True
    providers: bool = True
    backend: bool = True
    backend_config: tuple[str, ...] = ()
    migrate_state: bool = False
    force_copy: bool = False
    reconfigure: bool = False
    confirm: Callable[[str], bool] | None = None
    """Asks the user whether to migrate a state. It is called on another thread, and may block."""
    create_workspace: bool = False
    """Create the selected workspace if the backend lacks it."""


class PlanRequest(Struct, frozen=True):
    """What to plan, and what the plan may take from the run before it."""

    options: PlanOptions = PlanOptions()
    generate_config_out: str = ""
    """The file for the configuration of imports that have none. Planning does not write it."""
    reuse_refresh: bool = False
    """Reuse the previous plan's reads, and take no lock. Plan afresh before applying."""
    overlay: Mapping[str, str] = {}
    """Configuration and variable files that exist only in memory, by name."""
    show_unrefreshed: bool = False
    """While reads keep the plan waiting, send `PlannedUnrefreshed` events."""
    keep_lock: bool = False
    """Keep the state locked for the apply.

    The next operation that fails or configures providers releases the lock, unless it is another
    such plan that succeeds. So does closing the root.
    """
    state: State | None = None
    """Plan from this state in place of the stored one. An apply refuses such a plan as stale."""
    timestamp: str = ""
    """`plantimestamp()` gives this, if it is set, so that two plans can be compared."""


class SuiteRequest(Struct, frozen=True):
    """The flags of `test`."""

    only: tuple[str, ...] = ()
    """The test files to run, if not all."""
    verbose: bool = False
    """Keep the plan or the state of each run, to show."""
    on_progress: Callable[[News], None] = lambda news: None
    """Is told as each file and run starts and ends. It is called on the runtime's thread."""
    allow_deferral: bool = False
    """Apply each run in as many rounds as its unknown values call for."""
    run_parallelism: int = 10
    """At most this many `parallel` runs of a file overlap."""
