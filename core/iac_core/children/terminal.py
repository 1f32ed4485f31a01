"""Provides terminals for children to prompt on.

Each child has a pseudo-terminal of its own, and the front end passes its prompts to the user. On
the user's own terminal, a child would be killed by the first Ctrl-C if it ran in the foreground, be
stopped at its first read if it did not, and draw over the app in either case.
"""

import fcntl
import os
import select
import shutil
import signal
import termios
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LONGEST_PROMPT = 4096
# This is more than a terminal holds, so only a child that writes without end meets it.
_MOST_AT_ONCE = 128 * 1024
_END_OF_INPUT = b"\x04"


class ChildTerminal:
    """Holds one child's terminal. The engine opens and closes it; a front end uses it."""

    def __init__(self, owner: str) -> None:
        self.owner = owner
        """The owner says who prompts, in words that can begin a sentence."""
        self.prompt = b""
        """`prompt` holds what the child has written since it was last answered."""
        self.last_said = b""
        """`last_said` is the prompt as it stood when the terminal was closed."""
        self.is_open = True
        self._ours, self._theirs = os.openpty()
        self._lock = threading.RLock()
        self._unshown = b""
        self._awaits_echo = self._was_declined = False
        for end in (self._ours, self._theirs):
            os.set_blocking(end, False)
        termios.tcsetwinsize(self._theirs, shutil.get_terminal_size()[::-1])

    def adopt(self) -> None:
        """Runs in the child, which leads a new session, just before it becomes its program."""
        fcntl.ioctl(self._theirs, termios.TIOCSCTTY, 0)
        # When a session's leader ends, what it left running in the background is sent this.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    def open_stream(self) -> int:
        """Opens a descriptor for the child's streams, which must block as ours does not."""
        return os.open(os.ttyname(self._theirs), os.O_RDWR | os.O_NOCTTY)

    @property
    def echoes(self) -> bool:
        """Tells whether typing is echoed, as it is not while the child asks for a password."""
        with self._lock:
            return self.is_open and bool(termios.tcgetattr(self._theirs)[3] & termios.ECHO)

    @property
    def is_being_read(self) -> bool:
        """Finds a child that waits without a prompt: Linux refuses a second reader at once."""
        with self._lock:
            try:
                if self.is_open:
                    os.read(self._theirs, 0)
            except BlockingIOError:
                unread = select.poll()
                unread.register(self._theirs, select.POLLIN)
                return not unread.poll(0)
            except OSError:
                pass
            return False

    @property
    def is_asking(self) -> bool:
        return self.is_open and (bool(self.prompt.strip()) or self.is_being_read)

    @property
    def is_mid_prompt(self) -> bool:
        """Tells whether the child surely waits for an answer, and has not just written a notice."""
        return self.is_asking and (not self.prompt.endswith(b"\n") or self.is_being_read)

    def take_output(self) -> bytes:
        with self._lock:
            if self._was_declined and self.is_open:
                # If nobody was reading, the refusal must not answer a later prompt.
                termios.tcflush(self._theirs, termios.TCIFLUSH)
            self._receive()
            output, self._unshown, self._was_declined = self._unshown, b"", False
            return output

    def type(self, keys: bytes) -> None:
        with self._lock, suppress(OSError):
            if keys.endswith((b"\n", _END_OF_INPUT)):
                self.prompt, self._awaits_echo = b"", keys.endswith(b"\n") and self.echoes
            if self.is_open:
                os.write(self._ours, keys)

    def decline(self) -> None:
        self.type(_END_OF_INPUT)
        self._was_declined = True

    def close(self) -> None:
        with self._lock:
            if self.is_open:
                self._receive()
                self.last_said, self.is_open = self.prompt, False
                os.close(self._theirs)
                os.close(self._ours)

    def _receive(self) -> None:
        """Takes in all that the child has written. A single read may give only a part of it."""
        said = b""
        with suppress(OSError):
            while self.is_open and len(said) < _MOST_AT_ONCE:
                if not (more := os.read(self._ours, _MOST_AT_ONCE)):
                    break
                said += more
        self._unshown += said
        if self._awaits_echo:
            _, newline, said = said.partition(b"\n")
            self._awaits_echo = not newline
        self.prompt = (self.prompt + said)[-_LONGEST_PROMPT:]


class Prompts:
    """Gives the user's attention to one child at a time, so that no answer goes to another."""

    def __init__(self) -> None:
        self.asking: ChildTerminal | None = None
        self._terminals: list[ChildTerminal] = []

    def new_terminal(self, owner: str) -> ChildTerminal:
        terminal = ChildTerminal(owner)
        self._terminals.append(terminal)
        return terminal

    def poll(self) -> bytes:
        """Updates `asking`, and returns what children have written that may be shown now."""
        if self.asking and self.asking.is_mid_prompt:
            return self.asking.take_output()
        if self.asking and not self.asking.is_asking:
            self.asking = None
        output = b""
        for terminal in list(self._terminals):
            if not terminal.is_open:
                self._terminals.remove(terminal)
            output += (written := terminal.take_output())
            if terminal.is_asking and (written or terminal.is_being_read):
                self.asking = terminal
                return output
        self.asking = self.asking or next((t for t in self._terminals if t.is_asking), None)
        return output


# A process has one user, so this is not handed down to each place that starts a child.
_attended: list[Prompts] = []


@contextmanager
def attending() -> Iterator[Prompts]:
    """Children that start meanwhile get terminals. The caller must keep polling for prompts."""
    _attended.append(prompts := Prompts())
    try:
        yield prompts
    finally:
        _attended.remove(prompts)


def attended_prompts() -> Prompts | None:
    """Returns the prompts that a front end is attending to, or None if none is."""
    return _attended[-1] if _attended else None


@contextmanager
def own_terminal() -> Iterator[int | None]:
    """Yields a descriptor of this process's controlling terminal, or None if it has none."""
    try:
        descriptor = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        descriptor = None
    try:
        yield descriptor
    finally:
        if descriptor is not None:
            os.close(descriptor)


def is_in_foreground(terminal: int) -> bool:
    """Tells whether this process is in the terminal's foreground, and so may read from it."""
    try:
        return os.tcgetpgrp(terminal) == os.getpgrp()
    except OSError:
        return False
