"""Addresses and paths are written here with their secrets masked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Key, ObjectAddress
from iac_core.api import Mask
from iac_core.values.paths import Index, Path, Step, path_text, step_key

if TYPE_CHECKING:
    from iac_tui.present.diff.redaction import Redaction


def address_text(address: ObjectAddress | InstanceAddress, secrets: Mask) -> str:
    """Only keys are masked. Names are in the code, and people must see what they destroy."""
    text = str(address)
    if '"' not in text or not secrets.holds(text):
        return text

    def masked(key: Key) -> Key:
        return secrets.mask(key) if isinstance(key, str) else key

    def with_masked_keys(instance: InstanceAddress) -> InstanceAddress:
        return instance.with_keys([masked(key) for key in instance.keys])

    whole = address if isinstance(address, ObjectAddress) else ObjectAddress(address)
    by = whole.trigger and replace(whole.trigger, resource=with_masked_keys(whole.trigger.resource))
    return str(ObjectAddress(with_masked_keys(whole.instance), whole.deposed, by))


def path_name(path: Path, redaction: "Redaction") -> str:
    def masked(step: Step) -> Step:
        key = step_key(step)
        if not isinstance(key, str):
            return step
        shown = redaction.mask(key)
        return step if shown == key else Index(shown)

    return path_text((*path[:1], *map(masked, path[1:]))) or "the whole object"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Names the first few for a sentence, where the rest can be found close by."""
    rest = len(names) - most
    if rest < 2:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {rest:,} more"
