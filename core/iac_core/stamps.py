"""Makes fresh ids and times, in the forms that OpenTofu stores."""

import os
import time


def random_id() -> str:
    """Returns an id in the layout of a UUID, without the cost of importing `uuid`."""
    digits = os.urandom(16).hex()
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def utc_now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
