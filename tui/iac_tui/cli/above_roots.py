"""In a directory without configuration, the bare command stands for the roots below it."""

import os
from contextlib import suppress

from iac_core.diagnostics import DiagnosticError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.roots_below import ENDINGS
from iac_tui.cli.settings import settings_of
from iac_tui.session.root_selection import choice_below


def is_above_roots(invocation: Invocation) -> bool:
    with suppress(OSError):
        if any(name[0] != "." and name.endswith(ENDINGS) for name in os.listdir(invocation.folder)):
            return False
    try:
        return choice_below(settings_of(invocation)) is not None
    except DiagnosticError:
        # The app reports the mistake, as one of the repository.
        return True
