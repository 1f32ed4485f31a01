"""Modules from git repositories, fetched with the user's own git and its credentials."""

import shlex
import string
import tempfile
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlencode

from iac_core.children.git import run_git
from iac_core.diagnostics import DiagnosticError, error
from iac_core.install.modules.getters.protocol import Fetch
from iac_core.install.modules.sources import without_credentials

# With these, an address would name a command to run or a file descriptor to read.
_UNSAFE_SCHEMES = ("ext", "fd")
# A git hook sets these for the user's own repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def _invalid(detail: str) -> DiagnosticError:
    return error("Invalid git source", detail)


def get(fetch: Fetch) -> None:
    package, into, options = fetch.package, fetch.into, fetch.package.options
    ref, depth, key = (options.pop(name, "") for name in ("ref", "depth", "sshkey"))
    if (scheme := package.url.partition(":")[0].lower()) in _UNSAFE_SCHEMES:
        raise _invalid(f'The scheme "{scheme}" is not supported.')
    if ref.startswith("-") or not ref.isprintable():
        raise _invalid(f"{ref!r} is not a branch, a tag or a commit.")
    if depth and not (depth.isascii() and depth.isdigit()):
        raise _invalid(f"The depth must be a whole number, not {depth!r}.")
    url = quote(package.url, safe=string.punctuation) + (
        f"?{urlencode(options)}" if options else ""
    )
    shallow = [f"--depth={depth}"] if depth.strip("0") else []
    branch = [f"--branch={ref}"] if shallow and ref else []
    with _using_key(key, fetch.http.environ) as environ:
        _git(into.parent, environ, "clone", "--quiet", *shallow, *branch, "--", url, into.name)
        if ref and not branch:
            _git(into, environ, "checkout", "--quiet", ref, "--")
        if (into / ".gitmodules").exists():
            _git(into, environ, "submodule", "update", "--init", "--recursive", *shallow)


@contextmanager
def _using_key(encoded: str, environ: Mapping[str, str]) -> Iterator[Mapping[str, str]]:
    """Gives the environment in which git logs in with the private key of the `sshkey` option."""
    if not encoded:
        yield environ
        return
    try:
        # In a query, the "+" of base64 reads as a space.
        key = b64decode(encoded.replace(" ", "+"), validate=True)
    except ValueError:
        raise _invalid('The "sshkey" option must be a private key in base64.') from None
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(key.rstrip() + b"\n")
        ssh = environ.get("GIT_SSH_COMMAND") or "ssh"
        yield {**environ, "GIT_SSH_COMMAND": f"{ssh} -i {shlex.quote(file.name)}"}


def _git(folder: Path, environ: Mapping[str, str], *arguments: str) -> None:
    environment = {name: value for name, value in environ.items() if name not in _LOCATING}
    result = run_git(folder, environment, *arguments, needed_by="This module")
    if result.returncode:
        said = without_credentials(result.stderr.decode(errors="replace").strip())
        # Terragrunt looks for the first words when it decides whether to try again.
        detail = f"Could not download module: git {arguments[0]} failed: {said}"
        raise error("Cannot fetch module", detail)
