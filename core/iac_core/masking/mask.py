"""The secrets of a run as a front end sees them: it can hide them, but not add to them."""

from typing import Protocol

from iac_core.diagnostics import Diagnostic
from iac_core.masking.secrets import Secrets


class Mask(Protocol):
    """Finds and hides the secrets that the engine has met so far, from any thread."""

    @property
    def is_empty(self) -> bool:
        """Whether no secret is known."""

    def holds(self, text: str) -> bool:
        """Whether a secret occurs anywhere in the text."""

    def find(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each stretch of secret text, in order and not touching."""

    def mask(self, text: str) -> str:
        """The text with "(sensitive value)" in place of each secret."""

    def mask_message(self, text: str) -> str:
        """As `mask`, but the fixed words of the program's own messages stay as they are."""

    def mask_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        """The diagnostic with no secret in its text, or in the source lines that it points at."""


NO_SECRETS: Mask = Secrets()
"""The mask for values that the user has asked to see."""
