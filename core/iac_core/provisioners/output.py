"""The output of a command, which is logged line by line and quoted if the command fails."""

from collections import deque
from collections.abc import Callable

_LONGEST_LINE = 1 << 20
_LINES_IN_ERROR = 40


class ProvisionerOutput:
    def __init__(self, log: Callable[[str], None]) -> None:
        self.last_lines: deque[str] = deque(maxlen=_LINES_IN_ERROR)
        self._log = log
        self._unfinished = b""

    def feed(self, data: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in lines:
            self._say(line)
        if len(self._unfinished) > _LONGEST_LINE:
            self.flush()

    def flush(self) -> None:
        """Logs a last line that has no end."""
        if self._unfinished:
            self._say(self._unfinished)
            self._unfinished = b""

    def _say(self, line: bytes) -> None:
        text = line.decode(errors="replace").removesuffix("\r")
        self.last_lines.append(text)
        self._log(text)
