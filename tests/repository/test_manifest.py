import pytest

from tests.support.repositories import LOCAL, loaded, reading, refusal

MANIFEST = """\ufeff
[roots.net-dev]
path = "net"
workspace = "dev"
[roots.net-prod]
path = "net"
backend_config = { path = "../prod/terraform.tfstate" }
[roots.app-dev]
path = "app"
workspace = "dev"
env = { TF_VAR_from = "../net/terraform.tfstate.d/dev" }
[roots.app-prod]
path = "app"
var_files = ["prod.tfvars"]
backend_config = ["prod.tfbackend"]
""".replace("\n", "\r\n")


def test_one_folder_makes_several_roots_that_share_nothing(tmp_path):
    files = {
        "iac-tui.toml": MANIFEST,
        "net/main.tf": LOCAL,
        "app/main.tf": LOCAL + 'variable "from" {}\n' + reading("net", "${var.from}"),
        "app/prod.tfvars": 'from = "../prod"',
        "app/prod.tfbackend": 'path = "prod.tfstate"',
    }
    repository = loaded(tmp_path, files)
    assert repository.groups() == (("net-dev", "net-prod"), ("app-dev", "app-prod"))
    assert (repository.needs("app-dev"), repository.needs("app-prod")) == (
        ("net-dev",),
        ("net-prod",),
    )
    assert repository.roots["app-prod"].description == "app/prod.tfstate"
    assert repository.roots["net-dev"].environment == {
        "TF_DATA_DIR": ".terraform/roots/net-dev",
        "TF_WORKSPACE": "dev",
    }


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("\n\nexclude = [", 3, "Invalid"),
        ('[roots.a]\nenv.T = "hunter2', 2, "string"),
        ("\nexlude = []", 2, 'Did you mean "exclude"'),
        ('exclude = "a"', 1, "list of strings"),
        ("roots = 1", 1, "table for each root"),
        ("[[roots.a]]", 1, "must be a table"),
        ('exclude = [\n"[roots.a]",\n]\n[roots."a"]\n\nafter = ["zz"]', 6, '"zz"'),
        ("[roots.a]\n[roots.nowhere]", 2, "no such directory. Correct the name"),
        ('[roots.a]\n[roots."a/*"]', 2, "A name is no glob"),
        ('[roots.a]\npath = "nowhere"', 2, '"nowhere", but there is no such directory'),
        ('[roots.n]\npath = "."', 2, "no configuration files"),
        ('[roots]\na.var_files = ["no.tfvars"]', 2, "no.tfvars"),
        ('[roots.a]\nworkspace = "a/b"', 2, "a/b"),
        ('[roots.a.env]\nT = "hunter2"\nN = ["hunter2"]', 3, '"N"'),
        ('[roots.a]\nbackend_config = { pth = "hunter2" }', 2, '"pth"'),
        ('[roots.a]\nafter = ["a"]', 2, '"a" comes after "a"'),
        ('[roots.a]\n[roots.twin]\npath = "a"', 1, '"twin" (iac-tui.toml:2)'),
        ('\n[roots.b]\npath = "a"', 2, "already names"),
    ],
)
def test_a_mistake_is_refused_by_name_and_line_and_shows_no_secret(tmp_path, text, line, said):
    found = refusal(tmp_path, {"a/main.tf": LOCAL, "b/main.tf": LOCAL, "iac-tui.toml": text})
    assert str(found.range) == f"iac-tui.toml:{line}"
    assert said in found.detail
    assert "hunter2" not in found.detail + found.range.source.text
