"""These operations keep the API tokens of registries."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from iac_core import operations
from iac_core.api.launcher import Launcher
from iac_core.runtime.run import Run

if TYPE_CHECKING:
    from iac_core.operations.login import LoginMethod


class Credentials:
    """Stores and removes tokens, in the user's credentials file or credentials helper."""

    def __init__(self, launcher: Launcher) -> None:
        self._start = launcher.start

    def login_method(self, host: str) -> Run[LoginMethod]:
        """Asks a host how it hands out tokens. It changes nothing."""
        return self._start(lambda context: operations.login.method(context, host))

    def log_in(self, host: str, open_page: Callable[[str], None]) -> Run[None]:
        """Gets a token by OAuth, and stores it.

        `open_page` is called on another thread, with the address that the user must visit.
        """
        return self._start(lambda context: operations.login.log_in(context, host, open_page))

    def log_in_with_token(self, host: str, token: str) -> Run[None]:
        """Stores a token from the host's tokens page, if the host accepts it."""
        return self._start(lambda context: operations.login.log_in_with_token(context, host, token))

    def log_out(self, host: str) -> Run[str | None]:
        """Removes a host's token without revoking it. Gives where it was, or None if nowhere."""
        return self._start(lambda context: operations.login.log_out(context, host))
