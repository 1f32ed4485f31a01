"""Outside the app, the relay passes child processes' prompts to the terminal, and keys back."""

import os
import select
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from iac_core.api import Prompts, attending, is_in_foreground, own_terminal

_IDLE_SECONDS = 0.1
_TYPING_SECONDS = 0.01


class Relay:
    """The relay needs a terminal, and leaves the keyboard alone unless a child asks."""

    def __init__(self, prompts: Prompts, terminal: int | None) -> None:
        self._prompts = prompts
        self._terminal = terminal
        self._usual_mode: list[Any] | None = None
        self._awaits_echo = False

    @property
    def pause(self) -> float:
        """Says how many seconds may pass before the next `exchange`."""
        return _TYPING_SECONDS if self._usual_mode else _IDLE_SECONDS

    @property
    def is_mid_prompt(self) -> bool:
        """Progress that was printed now would bury a prompt, or be drawn over it."""
        asking = self._prompts.asking
        return self._awaits_echo or bool(self._usual_mode and asking and asking.is_mid_prompt)

    def exchange(self) -> None:
        if (terminal := self._terminal) is None:
            return
        output, asking = self._prompts.poll(), self._prompts.asking
        self._awaits_echo = False
        # The terminal may have been lost, which is no reason to abandon an apply.
        with suppress(OSError, termios.error):
            if asking and is_in_foreground(terminal):
                self._take_keyboard(terminal)
            else:
                self.release_keyboard()
            while output:
                output = output[os.write(terminal, output) :]
            # Keys typed after the answer's end are not this child's.
            while asking and self._usual_mode and select.select([terminal], [], [], 0)[0]:
                asking.type(key := os.read(terminal, 1))
                if key in (b"", b"\n"):
                    self._awaits_echo = bool(key)
                    break

    def release_keyboard(self) -> None:
        mode, self._usual_mode = self._usual_mode, None
        if mode and self._terminal is not None and is_in_foreground(self._terminal):
            with suppress(termios.error):
                termios.tcsetattr(self._terminal, termios.TCSANOW, mode)

    def _take_keyboard(self, terminal: int) -> None:
        """The child's terminal edits the line and echoes it, or hides it. Ctrl-C stays ours."""
        if self._usual_mode is None:
            self._usual_mode, mode = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
            mode[3] &= ~(termios.ICANON | termios.ECHO)
            mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
            termios.tcsetattr(terminal, termios.TCSANOW, mode)


@contextmanager
def relaying() -> Iterator[Relay]:
    """If we have no terminal, children get none: a prompt then fails, and does not hang."""
    with own_terminal() as terminal:
        if terminal is None:
            yield Relay(Prompts(), None)
        else:
            with attending() as prompts:
                yield Relay(prompts, terminal)
