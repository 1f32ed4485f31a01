"""Signals stop a run in the same steps, with plain output and in the app alike.

A person at a terminal can interrupt again, so each Ctrl-C takes the stop one step further. A
pipeline signals once and kills about ten seconds later, so after any other signal a timer does.
"""

import signal
import termios
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from iac_core.api import Stop, is_in_foreground, kill_helpers, own_terminal

_SECONDS_A_STEP = 3


class Interrupts:
    def __init__(self, stop: Callable[[Stop], None]) -> None:
        """`stop` is called at each step, on the main thread, as a signal's handler."""
        self.steps = 0
        self._stop = stop
        self.is_timed = False
        """Tells whether a timer takes the further steps, so that another signal hurries nothing."""
        # A shell hands SIGINT as ignored to what a script starts in the background.
        self._is_background_job = signal.getsignal(signal.SIGINT) is signal.SIG_IGN

    @property
    def level(self) -> Stop:
        """Says how firm the stop is, once there has been a signal."""
        return Stop(min(self.steps, Stop.KILL))

    @contextmanager
    def handling(self, *, despite_nohup: bool = False) -> Iterator[None]:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if despite_nohup or signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
        before = {number: signal.signal(number, self._handle) for number in numbers}
        before[signal.SIGALRM] = signal.signal(signal.SIGALRM, lambda *_: self._step())
        try:
            yield
        finally:
            if self.is_timed:
                signal.setitimer(signal.ITIMER_REAL, 0)
            for number, handler in before.items():
                signal.signal(number, handler)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and not self._is_background_job and _keyboard_can_interrupt():
            self._step()
        elif not self.is_timed:
            # One cancellation often arrives twice, for the process and for its group.
            self.is_timed = True
            signal.setitimer(signal.ITIMER_REAL, _SECONDS_A_STEP, _SECONDS_A_STEP)
            if not self.steps:
                self._step()

    def _step(self) -> None:
        self.steps += 1
        if self.steps >= Stop.KILL and self.is_timed:
            signal.setitimer(signal.ITIMER_REAL, 0)
        if self.steps > 1:
            kill_helpers()
        self._stop(self.level)


def next_step(does: str, *, is_timed: bool) -> str:
    """Says what brings on the next step of a stop, given what that step does."""
    if is_timed:
        return f"In {_SECONDS_A_STEP} seconds iac-tui will {does}."
    return f"Interrupt again to {does}."


def _keyboard_can_interrupt() -> bool:
    with own_terminal() as terminal, suppress(termios.error):
        if terminal is not None and is_in_foreground(terminal):
            return bool(termios.tcgetattr(terminal)[3] & termios.ISIG)
    return False
