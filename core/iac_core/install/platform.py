"""This machine, as providers' packages name it."""

import os
import sys

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "i686": "386", "armv7l": "arm"}

SYSTEM = sys.platform
ARCHITECTURE = _ARCHITECTURES.get(os.uname().machine, os.uname().machine)
PLATFORM = f"{SYSTEM}_{ARCHITECTURE}"
"""This machine's platform as provider registries name it, such as `linux_amd64`."""
