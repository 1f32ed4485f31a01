import json

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.install.cli_config import CliConfig, InstallationMethod
from iac_core.install.credentials import token_for
from tests.support.installing import source


@pytest.fixture
def load(tmp_path):
    def load(files, **environ):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o700)
        return CliConfig.load({"HOME": str(tmp_path), **environ}, tmp_path)

    return load


def test_the_environment_wins_over_files_and_tofurc_over_terraformrc(load):
    saved = {"credentials": {"a.test": {"token": "saved"}, "b.test": {"token": "saved"}}}
    files = {
        ".terraformrc": 'credentials "c.test" { token = "unread" }',
        ".tofurc": '\ufeffdisable_checkpoint = true\r\ncredentials "D.test" { token = "d" }',
        ".terraform.d/credentials.tfrc.json": json.dumps(saved),
    }
    assert load(files, TF_TOKEN_b_test="set").tokens == {
        "a.test": "saved",
        "b.test": "set",
        "d.test": "d",
    }


@pytest.mark.parametrize("written", ["$HOME/cache", "${HOME}/cache"])
def test_variables_are_expanded_in_the_cache_folder(load, tmp_path, written):
    assert load({".tofurc": f'plugin_cache_dir = "{written}"'}).plugin_cache == tmp_path / "cache"


def test_json_says_what_hcl_says(load, tmp_path):
    installation = {"dev_overrides": [{"acme/toy": "build"}], "direct": [{"exclude": ["acme/*"]}]}
    files = {"cli": json.dumps({"provider_installation": [installation]})}
    config = load(files, TF_CLI_CONFIG_FILE="cli")
    assert config.methods == [InstallationMethod("direct", exclude=("acme/*",))]
    assert config.dev_overrides[source("acme/toy")] == tmp_path / "build"


@pytest.mark.parametrize(
    "text",
    [
        'credentials "a.test" { token = "hunter2" oops }',
        'credentials "a.test" { token = ["hunter2"] }',
        'provider_installation {\nnetwork_mirror { url = "http://hunter2@127.0.0.1/" }\n}',
        'provider_installation {\ndirect { include = ["toy"] }\n}',
        'provider_installation {\ndirect { exclde = ["acme/toy"] }\n}',
        "provider_installation {\ncarrier_pigeon {}\n}",
    ],
)
def test_a_mistake_is_placed_without_showing_the_line(load, text):
    with pytest.raises(DiagnosticError, match=r"\.tofurc:\d") as failure:
        load({".tofurc": text})
    assert failure.value.diagnostics[0].range is None
    assert "hunter2" not in str(failure.value)


def test_a_token_may_be_named_in_punycode(load):
    assert load({}, TF_TOKEN_xn____caf__dma_test="t").tokens == {"café.test": "t"}


@pytest.mark.parametrize(("setting", "retries"), [("", 7), ("download_retry_count = 0", 0)])
def test_a_method_s_retries_win_over_the_environment_s(load, setting, retries):
    files = {".tofurc": f"provider_installation {{\ndirect {{ {setting} }}\n}}"}
    assert load(files, TF_PROVIDER_DOWNLOAD_RETRY="7").download_retries == retries


def test_a_credentials_helper_is_asked_for_other_hosts(load):
    config = load(
        {
            ".tofurc": 'credentials_helper "echo" { args = ["x"] }',
            ".terraform.d/plugins/terraform-credentials-echo": (
                '#!/bin/sh\necho "{\\"token\\": \\"$1-$2-$3\\"}"'
            ),
        },
        TF_TOKEN_b_test="set",
    )
    assert (token_for("a.test", config), token_for("b.test", config)) == ("x-get-a.test", "set")


def test_a_credentials_helper_that_fails_is_quoted(load):
    helper = '#!/bin/sh\necho "The vault is sealed." >&2; exit 1'
    files = {".terraform.d/plugins/terraform-credentials-x": helper}
    with pytest.raises(DiagnosticError, match="The vault is sealed"):
        token_for("a.test", load(files | {".tofurc": 'credentials_helper "x" {}'}))


def test_a_credentials_helper_that_is_not_installed_gives_no_token(load):
    assert token_for("a.test", load({".tofurc": 'credentials_helper "absent" {}'})) == ""


@pytest.mark.parametrize(
    "text",
    [
        'provider_installation { direct { exclude = ["a/b"] } } credentials "a.test" { token="t" }',
        '"provider_installation" {\n"direct" { "exclude" = ["a/b",], },\n},\n'
        'credentials = { "a.test" = { "token" = "t", other = 1 } }',
        '/* { */ credentials a.test { token = "t" } // }\n'
        'provider_installation { direct { exclude = ["a/b"] } } # "\nnote = <<-E\n  }\n  E',
    ],
)
def test_names_may_be_quoted_items_take_commas_and_blocks_nest_on_one_line(load, text):
    config = load({".tofurc": text})
    assert (config.tokens, config.methods) == (
        {"a.test": "t"},
        [InstallationMethod("direct", exclude=("a/b",))],
    )


@pytest.mark.parametrize(
    "text", ["a {", "a = [1", "a " * 5000, "a = " + "[" * 5000, 'a = "b'], ids=range(5)
)
def test_an_unfinished_or_endless_file_is_refused(load, text):
    with pytest.raises(DiagnosticError, match=r"\.tofurc:1: Expected"):
        load({".tofurc": text})
