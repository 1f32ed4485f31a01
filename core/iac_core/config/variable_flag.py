"""A variable flag is data only, so that a caller can give one without loading the evaluator."""

from msgspec import Struct


class VariableFlag(Struct, frozen=True):
    """A variable flag is a `-var-file`, or else a `-var`."""

    is_file: bool
    text: str

    @property
    def name(self) -> str:
        """The name of the variable that a `-var` sets."""
        return self.text.partition("=")[0].strip()
