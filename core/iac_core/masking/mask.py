"""Lets a front end hide a run's secrets, but not add to them."""

from typing import Protocol

from iac_core.diagnostics import Diagnostic
from iac_core.masking.secrets import Secrets


class Mask(Protocol):
    """Finds and hides the secrets that the engine has met so far, from any thread."""

    @property
    def is_empty(self) -> bool:
        """Tells whether no secret is known."""

    def holds(self, text: str) -> bool:
        """Tells whether a secret occurs anywhere in the text."""

    def find(self, text: str) -> list[tuple[int, int]]:
        """Returns the start and end of each stretch of secret text, in order and not touching."""

    def mask(self, text: str) -> str:
        """Returns the text with "(sensitive value)" in place of each secret."""

    def mask_message(self, text: str) -> str:
        """Masks a message, but leaves the fixed words of the program's own messages as they are."""

    def mask_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        """Masks the secrets in a diagnostic's text, and in the source lines that it points at."""


NO_SECRETS: Mask = Secrets()
"""This mask hides nothing. It is for values that the user has asked to see."""
