"""Where the CLI configuration files and the user's plugins are."""

from collections.abc import Mapping
from pathlib import Path

from iac_core.diagnostics import Source
from iac_core.hcl.body import Body
from iac_core.hcl.syntax.files import parse_file, read_source


def home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or Path.home())


def chosen_file(environ: Mapping[str, str], folder: Path) -> Path | None:
    name = environ.get("TF_CLI_CONFIG_FILE") or environ.get("TERRAFORM_CONFIG")
    return folder / name if name else None


def config_files(environ: Mapping[str, str], folder: Path) -> list[Path]:
    """Lists the files. An earlier one wins over a later one, except for hosts and credentials."""
    if chosen := chosen_file(environ, folder):
        return [chosen] if chosen.is_file() else []
    user = home(environ)
    mains = [user / ".tofurc", user / ".terraformrc"]
    if xdg := environ.get("XDG_CONFIG_HOME"):
        mains.append(Path(xdg, "opentofu", "tofurc"))
    files = [path for path in mains if path.is_file()][:1]
    shared = config_folder(environ)
    return files + sorted([*shared.glob("*.tfrc"), *shared.glob("*.tfrc.json")])


def config_folder(environ: Mapping[str, str]) -> Path:
    """Returns the user's directory of CLI configuration, which may not exist yet."""
    usual, xdg = home(environ) / ".terraform.d", environ.get("XDG_CONFIG_HOME")
    return Path(xdg, "opentofu") if xdg and not usual.is_dir() else usual


def plugin_folders(environ: Mapping[str, str]) -> list[Path]:
    """Lists the user's and the system's plugin directories that exist."""
    user = home(environ)
    data_home = Path(environ.get("XDG_DATA_HOME") or user / ".local/share")
    shared = (environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    parents = [
        user / ".terraform.d",
        data_home / "opentofu",
        data_home / "terraform",
        *(Path(place, "terraform") for place in shared),
        *(Path(place, "Library/Application Support/io.terraform") for place in (user, Path("/"))),
    ]
    return [parent / "plugins" for parent in parents if (parent / "plugins").is_dir()]


def read_config(path: Path, mentioning: str) -> Body | None:
    """Parses a file, unless it lacks the word in `mentioning`."""
    source = read_source(path, str(path))
    if mentioning not in source.text:
        return None
    if not source.text.lstrip().startswith("{"):
        from iac_core.install.cli_syntax import parse_cli_syntax

        return parse_cli_syntax(source)
    # It may hold tokens, which must not reach the cache.
    return parse_file(
        Source(f"{source.name.removesuffix('.json')}.json", source.text), cached=False
    )
