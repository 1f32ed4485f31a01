"""The app's terminal may go away, and the engine must then still stop in good order."""

import os
import signal

from textual.drivers.linux_driver import LinuxDriver

_STDIN, _STDOUT, _STDERR = 0, 1, 2


def _drop_terminal() -> None:
    """From now on whatever is printed goes nowhere, instead of failing."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STDOUT)
    os.dup2(nowhere, _STDERR)
    os.close(nowhere)


def _is_lost() -> bool:
    return not os.isatty(_STDIN)


def drop_if_lost() -> None:
    if _is_lost():
        _drop_terminal()


def hang_up_if_lost() -> None:
    """Only a terminal's own session is sent a signal when it goes."""
    if _is_lost():
        signal.raise_signal(signal.SIGHUP)


class UnbufferedDriver(LinuxDriver):
    """Writes at once. Textual's writer thread dies with the terminal, and then blocks the app."""

    def write(self, data: str) -> None:
        rest = data.encode("utf-8", "replace")
        try:
            while rest:
                rest = rest[os.write(_STDERR, rest) :]
        except OSError:
            _drop_terminal()
            signal.raise_signal(signal.SIGHUP)
