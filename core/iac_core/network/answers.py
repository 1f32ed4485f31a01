"""Turns what a JSON API answers into a typed value, or into an error for the user."""

from typing import TypeVar

import msgspec

_T = TypeVar("_T")
_LONGEST_REASON = 500


def refusal(server: str, status: int, reason: str) -> OSError:
    verb = "denied" if status in (401, 403) else "refused"
    return OSError(f"{server} {verb} the request ({status}): {reason.strip()[:_LONGEST_REASON]}")


def decoded(answer: bytes, type: type[_T]) -> _T:
    try:
        return msgspec.json.decode(answer, type=type)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise OSError("the server's answer is not what its API describes") from None
