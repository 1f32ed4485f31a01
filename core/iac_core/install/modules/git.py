"""Modules from git repositories, fetched with the user's own git and its credentials."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from iac_core.children.process import run_helper
from iac_core.diagnostics import DiagnosticError, error
from iac_core.install.modules.sources import Package, without_credentials

_SCHEMES = ("https", "http", "ssh", "git", "file")
# A git hook sets these for the user's own repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def _invalid(detail: str) -> DiagnosticError:
    return error("Invalid git source", detail)


def clone(package: Package, into: Path, environ: Mapping[str, str]) -> None:
    options = dict(parse_qsl(package.query))
    ref, depth = options.pop("ref", ""), options.pop("depth", "")
    if "sshkey" in options:
        raise _invalid('The "sshkey" option is not supported. Use ssh-agent or GIT_SSH_COMMAND.')
    if package.url.partition("://")[0] not in _SCHEMES:
        raise _invalid(f"Its URL must use one of: {', '.join(_SCHEMES)}.")
    if ref.startswith("-") or not ref.isprintable():
        raise _invalid(f"{ref!r} is not a branch, a tag or a commit.")
    if depth and not (depth.isascii() and depth.isdigit()):
        raise _invalid(f"The depth must be a whole number, not {depth!r}.")
    url = f"{package.url}?{urlencode(options)}" if options else package.url
    shallow = [f"--depth={depth}"] if depth.strip("0") else []
    branch = [f"--branch={ref}"] if shallow and ref else []
    _git(into.parent, environ, "clone", "--quiet", *shallow, *branch, "--", url, into.name)
    if ref and not branch:
        _git(into, environ, "checkout", "--quiet", ref, "--")
    if (into / ".gitmodules").exists():
        _git(into, environ, "submodule", "update", "--init", "--recursive", *shallow)


def _git(folder: Path, environ: Mapping[str, str], *arguments: str) -> None:
    environment = {name: value for name, value in environ.items() if name not in _LOCATING}
    try:
        result = run_helper("git", ["git", *arguments], environment, folder)
    except FileNotFoundError:
        raise error("Cannot run git", "This module needs git, which is not on the PATH.") from None
    if result.returncode:
        said = without_credentials(result.stderr.decode(errors="replace").strip())
        # Terragrunt looks for the first words when it decides whether to try again.
        detail = f"Could not download module: git {arguments[0]} failed: {said}"
        raise error("Cannot fetch module", detail)
