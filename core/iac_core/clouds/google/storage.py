"""Reads the listings and refusals of Cloud Storage's JSON API, for the backend and for modules."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

import requests
from msgspec import Struct

from iac_core.network.answers import decoded, refusal


class GcsObject(Struct):
    name: str
    generation: str = ""


class _Page(Struct, rename="camel"):
    items: list[GcsObject] = []
    next_page_token: str = ""


class _Reason(Struct):
    message: str


class _Refusal(Struct):
    error: _Reason


def listed_names(
    get: Callable[[Mapping[str, str]], requests.Response], query: Mapping[str, str]
) -> Iterator[str]:
    """Yields the names on every page. `get` sends one query to the bucket's list of objects."""
    while True:
        page = decoded(get(query).content, _Page)
        yield from (item.name for item in page.items)
        if not page.next_page_token:
            return
        query = {**query, "pageToken": page.next_page_token}


def storage_refusal(response: requests.Response) -> OSError:
    reason = response.text
    with suppress(OSError):
        reason = decoded(response.content, _Refusal).error.message
    return refusal("Cloud Storage", response.status_code, reason)
