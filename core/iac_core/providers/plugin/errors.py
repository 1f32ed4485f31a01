"""Defines the errors of calls that got no usable answer."""

from iac_core.diagnostics import Code


class CallError(Exception):
    """A call got no usable answer. `reason` completes the sentence "The provider ..."."""

    def __init__(
        self, summary: str, reason: str, *, lost: bool = False, code: Code = Code.GENERAL
    ) -> None:
        super().__init__(summary)
        self.summary = summary
        self.reason = reason
        self.code = code
        self.lost = lost
        """The provider may have acted on the request."""


class UnimplementedError(CallError):
    """The provider is older than the call."""
