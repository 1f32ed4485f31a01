"""Calls that got no usable answer."""


class CallError(Exception):
    """`reason` completes the sentence "The provider ..."."""

    def __init__(self, summary: str, reason: str, *, lost: bool = False) -> None:
        super().__init__(summary)
        self.summary = summary
        self.reason = reason
        self.lost = lost
        """The provider may have acted on the request."""


class UnimplementedError(CallError):
    """The provider is older than the call."""
