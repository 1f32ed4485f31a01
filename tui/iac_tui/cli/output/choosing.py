"""The flags `-json` and `-json-into` choose between plain output, JSON messages, and both."""

from collections.abc import Callable, Iterator
from typing import TypeVar, cast

from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.printer import Printer

_P = TypeVar("_P", bound=Printer)


def chosen_printer(invocation: Invocation, plain: _P, json: Callable[[Invocation], _P]) -> _P:
    """Returns the printer of a command whose JSON is a stream of messages."""
    if invocation.for_json is None:
        return plain
    printer = json(invocation.for_json)
    return printer if invocation.json_file is None else cast(_P, _Both(plain, printer))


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
