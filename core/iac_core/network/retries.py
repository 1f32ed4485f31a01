"""Which answers are worth another request, and how long to wait before it."""

from collections.abc import Mapping
from contextlib import suppress

import urllib3

RETRYABLE_STATUSES = (429, 500, 502, 503, 504)
LONGEST_RETRY_AFTER = 120.0
BACKOFF_SECONDS = 0.5


def retry_after(headers: Mapping[str, str]) -> float:
    """Returns the seconds that `Retry-After` asks for, as a number or a date, up to a limit."""
    with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        asked = urllib3.Retry().parse_retry_after(headers.get("Retry-After", "0"))
        return min(asked, LONGEST_RETRY_AFTER)
    return 0


class Retry(urllib3.Retry):
    """urllib3's retries, which a malformed or endless `Retry-After` does not break."""

    def get_retry_after(self, response: urllib3.BaseHTTPResponse) -> float | None:
        return retry_after(response.headers)


def usual_retries() -> Retry:
    """Any request is sent up to four times, so its sender must bear its arriving twice."""
    return Retry(
        total=3,
        other=0,
        allowed_methods=None,
        status_forcelist=RETRYABLE_STATUSES,
        backoff_factor=BACKOFF_SECONDS,
        raise_on_status=False,
    )
