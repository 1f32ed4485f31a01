"""A stream of JSON ends up in logs, unlike `show -json`, so the documents in it are masked."""

from iac_core.api import Mask


def masked_json(part: object, mask: Mask) -> object:
    if isinstance(part, dict):
        return {mask.mask(key): masked_json(item, mask) for key, item in part.items()}
    if isinstance(part, list):
        return [masked_json(item, mask) for item in part]
    return mask.mask(part) if isinstance(part, str) else part
