import json
from pathlib import Path

import pytest

from iac_core.repository.selection import reached_roots
from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.repositories import LOCAL, committed, git, loaded, reading

FILES = {
    "env/net/main.tf": LOCAL + 'module "m" { source = "../../mods/outer" }',
    "env/app/main.tf": LOCAL + reading("net", "../net"),
    "env/app/inner/main.tf": LOCAL,
    "mods/outer/main.tf": 'module "i" { source = "../inner" }',
    "mods/inner/main.tf": 'locals { t = templatefile("${path.module}/../../d/t", { n = "n" }) }',
    "d/t": '${file("../../d/${n}")}',
    "solo/main.tf": LOCAL
    + """
locals { all = [for name in ["one"] : filemd5("../d/${name}")] }
resource "terraform_data" "each" {
  for_each = fileset("../policies", "*.json")
  input    = file("../policies/${each.key}")
}
data "archive_file" "z" { source_dir = "${path.module}/../src" }
""",
    "multi/main.tf": LOCAL,
    "multi/a.tfvars": "",
    "iac-tui.toml": '[roots.a]\npath = "multi"\nvar_files = ["a.tfvars"]\nworkspace = "a"\n'
    '[roots.b]\npath = "multi"',
}
NET = {"env/net", "env/app"}


def listed(top, *flags):
    finished = iac_tui(top, "roots", "-json", *flags)
    assert finished.code == 0, finished.text
    return {root["name"] for root in json.loads(finished.out)["roots"]}


@pytest.mark.parametrize(
    ("path", "roots"),
    [
        ("mods/inner/new.tf", NET),
        ("mods/inner/scripts/run.sh", NET),
        ("d/t", NET),
        ("d/n", NET),
        ("d/one", {"solo"}),
        ("d/other", set()),
        ("policies/new.json", {"solo"}),
        ("policies/notes.txt", set()),
        ("src/deep/x.py", {"solo"}),
        ("env/app/inner/x.txt", {"env/app/inner"}),
        ("env/app/gone.auto.tfvars", {"env/app"}),
        ("env/net/terraform.tfstate", set()),
        ("env/net/.terraform/x", set()),
        ("env/net/README.md", set()),
        ("multi/a.tfvars", {"a"}),
        ("iac-tui.toml", {*NET, "env/app/inner", "solo", "a", "b"}),
    ],
)
def test_an_edit_reaches_the_roots_that_use_the_path_and_their_readers(tmp_path, path, roots):
    assert set(reached_roots(loaded(tmp_path, FILES), [Path(path)])) == roots


def test_a_path_that_is_not_known_may_be_any(tmp_path):
    files = {"a/main.tf": LOCAL + "locals { f = file(x.y.id) }", "b/main.tf": LOCAL}
    assert reached_roots(loaded(tmp_path, files), [Path("any")]) == ("a",)


def test_an_edit_reaches_through_a_linked_file(tmp_path):
    write(tmp_path, {"shared/backend.txt": LOCAL, "a/main.tf": ""})
    (tmp_path / "a/backend.tf").symlink_to("../shared/backend.txt")
    assert reached_roots(loaded(tmp_path, {}), [Path("shared/backend.txt")]) == ("a",)


def test_every_kind_of_edit_since_the_ref_counts(tmp_path):
    names = ("committed", "edited", "untracked", "deleted", "from", "to", "idle")
    top = tmp_path / "infra"
    committed(
        tmp_path, {f"infra/{n}/{f}": t for n in names for f, t in (("m.tf", LOCAL), ("é", n))}
    )
    assert listed(top, "-changed=HEAD") == set()
    write(top, {"committed/é": "new"})
    git(top, "commit", "-qam", "next")
    write(top, {"edited/é": "new", "untracked/n.tf": ""})
    (top / "deleted/é").unlink()
    git(top, "mv", "from/é", "to/moved")
    assert listed(top, "-changed=HEAD~1") == set(names) - {"idle"}
    assert listed(top, "-changed=HEAD~1", "-root=[ei]*") == {"edited"}


@pytest.mark.parametrize("ref", ["--output=made", "nowhere", "", "HEAD:a"])
def test_a_ref_is_only_ever_a_commit(tmp_path, ref):
    finished = iac_tui(committed(tmp_path, {"a/main.tf": LOCAL}), "roots", f"-changed={ref}")
    assert (finished.code, finished.out) == (1, "")
    assert not (tmp_path / "made").exists()


def test_a_pattern_matches_names_and_must_match_one(tmp_path):
    write(tmp_path, FILES)
    assert listed(tmp_path, "-root=env/*", "-root=./solo/") == {*NET, "solo"}
    assert listed(tmp_path, "-root=**/inner") == {"env/app/inner"}
    assert listed(tmp_path / "env/app") == {"env/app", "env/app/inner"}
    finished = iac_tui(tmp_path, "roots", "-root=solo", "-root=sol")
    assert finished.code == 1
    assert 'Did you mean "solo"' in finished.err


def test_the_listing_gives_groups_and_reads_and_no_secret(tmp_path):
    files = {
        "net/main.tf": LOCAL,
        "app/main.tf": LOCAL
        + reading("net", "../net")
        + reading("far", "${var.at}")
        + 'variable "at" { sensitive = true }\n'
        + 'output "o" { value = data.terraform_remote_state.net.outputs.id }',
        "iac-tui.toml": 'roots.net.env.TOKEN = "hunter2"',
    }
    plain = iac_tui(write(tmp_path, files), "roots", "-var=at=hunter2")
    assert plain.out.splitlines() == [
        "Group 1",
        "  net  net/terraform.tfstate",
        "Group 2",
        "  app  app/terraform.tfstate",
        "    reads net (id)",
        "    reads (sensitive), of no root here (no output)",
    ]
    as_json = iac_tui(tmp_path, "roots", "-json", "-var=at=hunter2")
    assert json.loads(as_json.out)["groups"] == [["net"], ["app"]]
    assert "hunter2" not in plain.text + as_json.text
