"""The flags `-json` and `-json-into` choose between plain output, JSON messages, and both."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar, cast

from iac_core.api import Mask
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.printer import Printer

if TYPE_CHECKING:
    from iac_tui.cli.output.run_printer import RunPrinter

_P = TypeVar("_P", bound=Printer)


def chosen_printer(invocation: Invocation, plain: _P, json: Callable[[Invocation], _P]) -> _P:
    """Returns the printer of a command whose JSON is a stream of messages."""
    if invocation.for_json is None:
        return plain
    printer = json(invocation.for_json)
    return printer if invocation.json_file is None else cast(_P, _Both(plain, printer))


def json_printer(invocation: Invocation, mask: Mask) -> "RunPrinter":
    """Loads the JSON printers, which a run with only plain output does without."""
    from iac_tui.cli.output.json_printer import JsonPrinter

    return JsonPrinter(invocation, mask)


class _Both:
    """Each call goes to two printers, and returns what the first returns."""

    def __init__(self, first: Printer, second: Printer) -> None:
        self._first = first
        self._second = second

    def __getattr__(self, name: str) -> Callable[..., object]:
        def call(*given: object, **named: object) -> object:
            arguments = [list(each) if isinstance(each, Iterator) else each for each in given]
            result = getattr(self._first, name)(*arguments, **named)
            getattr(self._second, name)(*arguments, **named)
            return result

        return call
