import os

import pytest

from iac_core.install.platform import PLATFORM
from tests.support.command import iac_tui

WANTS_TOY = 'terraform {\nrequired_providers {\ntoy = { source = "127.0.0.1:9/acme/toy" }\n}\n}\n'


def init(tmp_path, mirror, **variables):
    package = tmp_path / mirror / "127.0.0.1:9/acme/toy/1.0.0" / PLATFORM
    package.mkdir(parents=True)
    (package / "terraform-provider-toy").touch()
    (tmp_path / "stack").mkdir()
    (tmp_path / "stack/main.tf").write_text(WANTS_TOY)
    environ = {"HOME": os.environ["HOME"], **variables}
    return iac_tui(tmp_path, "-chdir=stack", "init", environ=environ)


def test_the_cli_configuration_is_found_from_where_the_command_began(tmp_path):
    mirror = f'filesystem_mirror {{ path = "{tmp_path}/mirror" }}'
    (tmp_path / "cli.tfrc").write_text(f"provider_installation {{\n{mirror}\n}}\n")
    assert init(tmp_path, "mirror", TF_CLI_CONFIG_FILE="cli.tfrc").code == 0


def test_so_is_the_implied_mirror_and_a_missing_configuration_is_named(tmp_path):
    finished = init(tmp_path, "terraform.d/plugins", TF_CLI_CONFIG_FILE="typo.tfrc")
    assert finished.code == 0
    assert "typo.tfrc" in finished.text


@pytest.mark.parametrize(
    ("pwd", "options", "cwd", "absolute"),
    [
        ("link", [], "link", "link"),
        ("link/./", [], "link", "link"),
        ("link", ["-chdir=."], "link", "link"),
        ("link", ["-chdir=inner"], "link", "real/inner"),
        ("link/inner", [], "real", "real"),
        ("gone", [], "real", "real"),
    ],
)
def test_paths_keep_the_links_in_pwd_while_it_names_the_directory(
    tmp_path, pwd, options, cwd, absolute
):
    (tmp_path / "real/inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real")
    environ = {**os.environ, "PWD": f"{tmp_path}/{pwd}"}
    line = '"${path.cwd} ${abspath(path.root)}"'
    finished = iac_tui(tmp_path / "link", *options, "console", stdin=line, environ=environ)
    assert finished.out.strip() == f'"{tmp_path / cwd} {tmp_path / absolute}"'
