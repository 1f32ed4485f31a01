"""Implements the functions on timestamps."""

import re

from iac_core.functions.definitions import Family, FunctionEnvironment, text
from iac_core.functions.refusals import ArgumentError, shown
from iac_core.functions.timestamps import SECOND, Moment, moment_of
from iac_core.stamps import utc_now
from iac_core.values.model import Unknown, Value
from iac_core.values.types import NUMBER, STRING

family = Family()

_DATE = r"(\d{4})-(\d\d)-(\d\d)T"
_STRICT = re.compile(
    _DATE + r"(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(Z|[-+](?:[01]\d|2[0-3]):[0-5]\d)", re.ASCII
)
_LENIENT = re.compile(_DATE + r"(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)", re.ASCII)

_UNITS = {
    "ns": 1,
    **dict.fromkeys(("us", "\u00b5s", "\u03bcs"), 1000),
    "ms": 1_000_000,
    "s": SECOND,
    "m": 60 * SECOND,
    "h": 3600 * SECOND,
}
_TERM = rf"(?=\.?[0-9])0*+([0-9]{{0,19}})(?:\.([0-9]*))?({'|'.join(_UNITS)})"

# The names are spelled out, since `strftime` follows the locale.
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_FORMAT_PART = re.compile(r"''|'((?:[^']|'')*+)'|'.*|([A-Za-z])\2*", re.DOTALL)


def _parse(timestamp: str, argument: int, syntax: re.Pattern[str] = _STRICT) -> Moment:
    match = syntax.fullmatch(timestamp)
    moment = moment_of(match.groups()[:6], match[7], match[8]) if match else None
    if moment is None:
        template = '{} is not an RFC 3339 timestamp such as "2030-01-31T09:30:00Z"'
        raise ArgumentError(template, shown(timestamp), argument=argument)
    return moment


def nanoseconds(duration: str) -> int:
    if not re.fullmatch(f"[-+]?(?:0|(?:{_TERM})+)", duration):
        template = '{} is not a duration such as "1h30m"; the units are ns, us, ms, s, m and h'
        raise ArgumentError(template, shown(duration), argument=1)
    total = 0
    for units, fraction, unit in re.findall(_TERM, duration):
        total += int(units or 0) * _UNITS[unit]
        total += int(int(fraction[:18] or 0) * (_UNITS[unit] / 10 ** len(fraction[:18])))
    total = -total if duration[0] == "-" else total
    if not -(1 << 63) <= total < 1 << 63:
        raise ArgumentError("a duration can be at most 292 years", argument=1)
    return total


@family.define("timeadd", text("timestamp"), text("duration"), nullable=True)
def timeadd(timestamp: str, duration: str) -> str:
    start = _parse(timestamp, 0)
    return str(Moment(start.nanoseconds + nanoseconds(duration), start.offset))


@family.define("timecmp", text("first"), text("second"), returns=NUMBER)
def timecmp(first: str, second: str) -> int:
    a, b = _parse(first, 0, _LENIENT).nanoseconds, _parse(second, 1, _LENIENT).nanoseconds
    return (a > b) - (a < b)


@family.define("timestamp", surrounded=True)
def timestamp(where: FunctionEnvironment) -> Value:
    return Unknown(STRING) if where.pure else utc_now()


@family.define("plantimestamp", nullable=True, surrounded=True)
def plantimestamp(where: FunctionEnvironment) -> Value:
    return where.plan_time or Unknown(STRING)


def _verbs(moment: Moment) -> dict[str, str]:
    year, clock = moment.local()
    month, day = _MONTHS.split()[clock.month - 1], _DAYS.split()[clock.weekday()]
    half = "am" if clock.hour < 12 else "pm"
    numbers = {
        "M": clock.month,
        "D": clock.day,
        "h": clock.hour,
        "H": clock.hour % 12 or 12,
        "m": clock.minute,
        "s": clock.second,
    }
    return {
        **{letter: str(number) for letter, number in numbers.items()},
        **{letter * 2: f"{number:02}" for letter, number in numbers.items()},
        "YY": f"{year % 100:02}",
        "YYYY": f"{year:04}",
        "MMM": month[:3],
        "MMMM": month,
        "EEE": day[:3],
        "EEEE": day,
        "aa": half,
        "AA": half.upper(),
        "Z": moment.zone(":") if moment.offset else "Z",
        "ZZZ": moment.zone("") if moment.offset else "UTC",
        "ZZZZ": moment.zone(""),
        "ZZZZZ": moment.zone(":"),
    }


@family.define("formatdate", text("format"), text("timestamp"))
def formatdate(spec: str, timestamp: str) -> str:
    verbs = _verbs(_parse(timestamp, 1)) | {"''": "'"}

    def spell(part: re.Match[str]) -> str:
        if part[0] in verbs:
            return verbs[part[0]]
        if part[2]:
            template = "{} is not a date verb; put literal letters between single quotes"
            raise ArgumentError(template, shown(part[0]), argument=0)
        if len(part[0]) == 1 or not part[0].endswith("'"):
            raise ArgumentError("a single quote is never closed", argument=0)
        return part[0][1:-1].replace("''", "'")

    return _FORMAT_PART.sub(spell, spec)


def duration_seconds(text: str) -> float | None:
    """Reads a duration such as `1m30s`. Gives None for anything else, or a negative one."""
    try:
        return None if text.startswith("-") else nanoseconds(text) / 1e9
    except ArgumentError:
        return None
