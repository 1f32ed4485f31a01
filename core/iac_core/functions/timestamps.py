"""Represents points in time, to the nanosecond and beyond the years that `datetime` can hold."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

SECOND = 10**9

_EPOCH = datetime(2000, 1, 1)
_CYCLE = 146_097 * 86_400
"""Dates and weekdays repeat after this many seconds, which are 400 years."""


class Moment(Struct, frozen=True):
    nanoseconds: int
    """The nanoseconds are counted from the start of 2000 in UTC."""
    offset: int
    """The offset is in minutes ahead of UTC."""

    def local(self) -> tuple[int, datetime]:
        """Returns the year, and a `datetime` that is right in all but its year."""
        cycles, seconds = divmod(self.nanoseconds // SECOND + self.offset * 60, _CYCLE)
        clock = _EPOCH + timedelta(seconds=seconds)
        return clock.year + 400 * cycles, clock

    def zone(self, separator: str) -> str:
        hours, minutes = divmod(abs(self.offset), 60)
        return f"{'-' if self.offset < 0 else '+'}{hours:02}{separator}{minutes:02}"

    def __str__(self) -> str:
        year, clock = self.local()
        zone = self.zone(":") if self.offset else "Z"
        return f"{'-' * (year < 0)}{abs(year):04}-{clock:%m-%dT%H:%M:%S}{zone}"


def moment_of(fields: Sequence[str], fraction: str | None, zone: str | None) -> Moment | None:
    """Builds a time from its fields and a zone such as `-07:00`, or None if it is invalid."""
    year, month, day, hour, minute, second = map(int, fields)
    cycles, year = divmod(year - _EPOCH.year, 400)
    try:
        clock = datetime(_EPOCH.year + year, month, day, hour, minute, second)
    except ValueError:
        return None
    offset = 0
    if zone and zone != "Z":
        hours, minutes = int(zone[1:3]), int(zone[4:])
        if hours > 24 or minutes > 60:
            return None
        offset = (hours * 60 + minutes) * (-1 if zone[0] == "-" else 1)
    seconds = (clock - _EPOCH) // timedelta(seconds=1) + cycles * _CYCLE - offset * 60
    return Moment(seconds * SECOND + int((fraction or "")[:9].ljust(9, "0")), offset)
