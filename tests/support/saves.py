"""Tells a test when the app's watch has reported every save so far, the app's own included."""

from watchfiles import awatch

_CHECK_MILLISECONDS = 30
_quiet_checks = {}


async def counting_watch(*folders, **options):
    """Stands in for `awatch`, and counts the checks that find no save."""
    watch = object()
    _quiet_checks[watch] = 0
    try:
        async for changes in awatch(*folders, **options | {"rust_timeout": _CHECK_MILLISECONDS}):
            yield changes
            _quiet_checks[watch] += not changes
    finally:
        del _quiet_checks[watch]


def saves_reported():
    """Gives a condition that holds once each watch has ended, or has checked and found nothing."""
    before = dict(_quiet_checks)
    return lambda: all(_quiet_checks.get(watch) != count for watch, count in before.items())
