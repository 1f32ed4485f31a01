import json

import pytest

from iac_core.backends.remote_state import read_remote_state
from iac_core.backends.workspaces import current_workspace, select_workspace
from iac_core.diagnostics import DiagnosticError
from iac_core.state.file.codec import decode_state
from iac_core.state.model import State, StoredOutput
from iac_core.values.model import ObjectValue
from tests.support.states import add, mode, names


def local(path):
    return f'backend "local" {{\npath = "{path}"\nworkspace_dir = "{path}.d"\n}}'


def record(folder):
    return json.loads((folder.path / ".terraform/terraform.tfstate").read_text())["backend"]


def test_a_new_or_changed_backend_needs_init(folder):
    for settings in (local("a"), local("b"), ""):
        with pytest.raises(DiagnosticError, match="Backend not initialised"):
            folder.configure(settings).open()
        folder.init(reconfigure=True)
        assert folder.state_manager().read().is_empty


def test_a_changed_backend_needs_a_flag_and_then_approval(folder):
    add(folder.configure(local("a")).init().state_manager("default"), "t.a")
    folder.configure(local("b"))
    with pytest.raises(DiagnosticError, match="-migrate-state"):
        folder.init()
    with pytest.raises(DiagnosticError, match="-force-copy"):
        folder.init(migrate=True)
    assert record(folder)["config"]["path"] == "a"
    assert (
        folder.init(migrate=True, confirm=lambda _: False).state_manager("default").read().is_empty
    )


def test_every_workspace_moves_with_its_lineage_and_can_move_back(folder):
    states = {name: add(folder.state_manager(name), f"t.{name}") for name in ("default", "side")}
    for settings in (local("a"), local("b"), ""):
        folder.configure(settings).init(force_copy=True)
        for name, state in states.items():
            found = folder.state_manager(name).read()
            assert (found.lineage, found.objects) == (state.lineage, state.objects)
        assert (folder.path / "terraform.tfstate").exists() == (settings == "")


def test_naming_the_place_where_the_state_is_already_moves_nothing(folder):
    add(folder.state_manager(), "t.a")
    assert names(folder.configure('backend "local" {}').init().state_manager("default").read()) == [
        "t.a"
    ]


def test_a_state_that_a_migration_replaces_is_announced_and_kept(folder, server):
    remote = f'backend "http" {{ address = "{server.url}" }}'
    add(folder.configure(remote).init().state_manager("default"), "t.theirs")
    add(folder.configure("").init(reconfigure=True).state_manager("side"), "t.ours")
    select_workspace(folder.path, {}, "side")
    asked = []
    folder.configure(remote).init(confirm=lambda question: not asked.append(question))
    assert "REPLACING" in asked[0] and names(folder.state_manager().read()) == ["t.ours"]
    assert current_workspace(folder.path, {}) == "default"
    (kept,) = folder.path.glob(".terraform/iac-tui/*.backup")
    assert names(decode_state(kept.read_bytes(), "kept")) == ["t.theirs"]


def test_overrides_apply_in_order_and_outlast_a_plain_init(folder):
    (folder.path / "more.hcl").write_text('path = "file"\nworkspace_dir = "file.d"')
    folder.configure('backend "local" {}').init(overrides=["more.hcl", "path=a=b"])
    folder.init()
    assert record(folder)["config"] == {"path": "a=b", "workspace_dir": "file.d"}
    with pytest.raises(DiagnosticError, match="Backend has changed"):
        folder.init(overrides=["path=other"])


def test_only_the_owner_can_read_recorded_overrides_even_after_opentofu(folder):
    path = folder.path / ".terraform/terraform.tfstate"
    folder.configure('backend "local" {}').init(overrides=["path=hunter2"])
    assert mode(path) == 0o600
    path.chmod(0o644)
    folder.init()
    assert mode(path) == 0o600 and "hunter2" in path.read_text()


@pytest.mark.parametrize("program", ["tofu", "terraform"])
def test_a_folder_that_a_peer_initialised_with_overrides_works_as_it_is(folder, aws, program):
    nested = f'endpoints = {{ s3 = "{folder.environ["AWS_ENDPOINT_URL"]}" }}'
    settings = (nested, "max_retries = 2", 'allowed_account_ids = ["123456789012"]')
    folder.configure(aws.backend(*settings))
    folder.tofu("init", "-backend-config=key=given", program=program)
    assert folder.state_manager().description == f"s3://{aws.name}/given"
    with pytest.raises(DiagnosticError, match="Backend not initialised"):
        folder.configure(aws.backend(*settings[1:])).open()


def test_opentofu_works_after_our_init_with_overrides(folder, aws):
    add(folder.state_manager(), "terraform_data.a")
    role = 'assume_role = { role_arn = "arn:aws:iam::123456789012:role/r", tags = { a = "é" } }'
    folder.configure(aws.backend(role, 'state_tags = { b = "c" }', "max_retries = 2"))
    folder.init(force_copy=True, overrides=["key=given", "use_lockfile=true"])
    assert folder.listed() == ["terraform_data.a"]


def test_terraform_works_after_our_init(folder, aws):
    add(folder.configure(aws.backend()).init().state_manager("default"), "terraform_data.a")
    assert folder.tofu("state", "list", program="terraform").stdout == "terraform_data.a\n"


def test_the_empty_file_that_opentofus_migration_leaves_is_no_obstacle(folder):
    add(folder.state_manager(), "terraform_data.a")
    folder.configure(local("a")).tofu("init", "-force-copy")
    folder.init(reconfigure=True)
    assert names(folder.configure("").init(force_copy=True).state_manager("default").read()) == [
        "terraform_data.a"
    ]


@pytest.mark.parametrize(
    ("settings", "overrides", "message"),
    [
        ('backend "oss" {}', [], '"oss" backend'),
        ('backend "local" { pth = "a" }', [], "pth"),
        ('backend "local" {}', ["pth=a"], 'Did you mean "path"'),
        ('backend "local" {}', ["missing.hcl"], "missing.hcl"),
        ('backend "s3" { endpoints = { sso = "a" } }', [], '"sso" is not supported'),
        ('backend "s3" { key = "a" }', ["encrypt=perhaps"], '"encrypt" is not valid'),
        ('backend "s3" { key = "a" }', [], '"bucket" must be set'),
        ('backend "http" { address = "ftp://a" }', [], "http or https"),
        ('backend "pg" { conn_str = "hunter2" }', [], "conn_str"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(folder, settings, overrides, message):
    with pytest.raises(DiagnosticError, match=message) as refusal:
        folder.configure(settings).init(overrides=overrides)
    assert "hunter2" not in str(refusal.value) and not (folder.path / ".terraform").exists()


def test_remote_state_gives_outputs_and_refuses_a_state_that_is_missing(folder):
    folder.open(state_path="other").state_manager("default").write(
        State(outputs={"o": StoredOutput(1)})
    )
    config = ObjectValue({"path": "other"})
    assert read_remote_state(folder.path, {}, "local", config, "default") == {"o": StoredOutput(1)}
    with pytest.raises(DiagnosticError, match='"side"'):
        read_remote_state(folder.path, {}, "local", config, "side")


def test_other_settings_for_the_same_place_copy_nothing(folder):
    add(folder.configure(local("a")).init().state_manager("default"), "t.a")
    before = (folder.path / "a").read_bytes()
    folder.configure(local("./a")).init(migrate=True)
    assert (folder.path / "a").read_bytes() == before


@pytest.mark.parametrize(
    "line", ['pasword = "hunter2"', 'password = "hunter2', "password = hunter2"]
)
def test_a_mistake_in_a_file_of_settings_does_not_show_its_values(folder, line):
    (folder.path / "login").write_text(f"{line}\n")
    with pytest.raises(DiagnosticError) as failure:
        folder.configure('backend "http" {}').init(overrides=["login"])
    (diagnostic,) = failure.value.diagnostics
    assert str(diagnostic.range) == "login:1"
    assert "hunter2" not in f"{diagnostic} {diagnostic.range.source.text}"
