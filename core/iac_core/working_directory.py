"""Finds the name of the working directory, which `path.cwd` and `abspath` put into states."""

import os
from collections.abc import Mapping


def as_the_shell_names(folder: str, environ: Mapping[str, str]) -> str:
    """Returns `PWD`, with its symbolic links, if it leads to `folder`, and otherwise `folder`."""
    named = environ.get("PWD", "")
    if named == folder or not named.startswith("/"):
        return folder
    clean = os.path.normpath("/" + named.lstrip("/"))
    return clean if os.path.realpath(clean) == folder else folder
