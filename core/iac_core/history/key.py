"""The key without which a record of an apply means nothing. It stays in the user's cache."""

import os

from iac_core import cache


def existing_key() -> bytes | None:
    return cache.read("baseline", "key")


def key_for_writing() -> bytes:
    key = existing_key()
    if key is None:
        key = os.urandom(32)
        cache.write("baseline", "key", key)
    return key
