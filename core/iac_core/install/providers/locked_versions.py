"""The versions that a lock file selects, for `version`, which wrappers run before every command.

Loading the HCL parser would take that command twice as long. So a file that is laid out exactly as
the tools write it is matched as a whole, and only any other is parsed.
"""

import os
import re
from contextlib import suppress

LOCK_FILE = ".terraform.lock.hcl"

_MOST_BYTES = 1 << 20
_NAME = "[a-z0-9]+(?:-[a-z0-9]+)*"
_NUMBER = "(?:0|[1-9][0-9]{0,8})"
_TEXT = '"[A-Za-z0-9 +/:=<>~!,.-]*"'
_HEADER = "(?:#[ -~]*\n)*"
_BLOCK = (
    rf'\nprovider "(registry\.(?:opentofu\.org|terraform\.io))/({_NAME})/'
    rf'(?!terraform-|opentofu-)({_NAME})" {{\n'
    rf'  version += "({_NUMBER}\.{_NUMBER}\.{_NUMBER})"\n'
    rf"(?:  constraints = {_TEXT}\n)?(?:  hashes = \[\n(?:    {_TEXT},\n)*  \]\n)?}}\n"
)


def locked_versions(folder: str) -> dict[str, str]:
    """Gives the version that a directory's lock file selects for each provider.

    A lock file that cannot be read selects none: it is for `init` to complain of.
    """
    path = os.path.join(folder, LOCK_FILE)
    if not os.path.exists(path):
        return {}
    with suppress(OSError, UnicodeDecodeError), open(path, "rb") as file:
        data = file.read(_MOST_BYTES)
        if len(data) < _MOST_BYTES and (versions := _as_the_tools_write(data.decode())):
            return versions

    from iac_core.install.providers.lock_file import parsed_versions

    return parsed_versions(folder)


def _as_the_tools_write(text: str) -> dict[str, str] | None:
    header, match_block = re.match(_HEADER, text), re.compile(_BLOCK).match
    at, versions = header.end() if header else 0, dict[tuple[str, ...], str]()
    while (block := match_block(text, at)) and block.group(1, 2, 3) not in versions:
        at, versions[block.group(1, 2, 3)] = block.end(), block[4]
    if at < len(text):
        return None
    return {"/".join(source): versions[source] for source in sorted(versions)}
