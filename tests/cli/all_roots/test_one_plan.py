"""With `-all`, `plan`, `apply` and `destroy` keep their flags and exit codes."""

import json

import pytest

from tests.support import peers
from tests.support.bench import block, thing
from tests.support.folders import write
from tests.support.many_roots import from_root, output
from tests.support.repositories import committed, git
from tests.support.state_server import state_server

APPLY = ("apply", "-all", "-auto-approve")


def stream(finished, type):
    return [e for e in map(json.loads, finished.out.splitlines()) if e["type"] == type]


def endings(finished):
    return {e["root"]: (e["status"], e["blocked_by"]) for e in stream(finished, "root_summary")}


def test_opentofu_finds_no_changes_in_any_root_after_each_run(in_rounds):
    environ = peers.environment() | {"TF_DISABLE_PLUGIN_TLS": "1"}

    def check():
        for name in ("net", "db", "app", "other"):
            peers.run("tofu", in_rounds.top / name, "plan", "-detailed-exitcode", environ=environ)

    in_rounds.bring_up()
    check()
    in_rounds.write_net("south")
    in_rounds.run(*APPLY)
    assert sorted(in_rounds.world.objects()) == ["app-1", "db-2", "net-2", "other-1"]
    check()


def test_the_exit_code_says_whether_any_root_has_work(chain):
    chain.init()
    assert chain.run("plan", "-all", "-detailed-exitcode", code=2).out.count("Plan: 4 to add") == 1
    assert chain.run(*APPLY).out.count("Apply complete! Resources: 4 added") == 1
    chain.run("plan", "-all", "-detailed-exitcode")
    chain.write("db", thing("db", "value = var.nothing"), reads=["net"])
    failed = chain.run("plan", "-all", "-detailed-exitcode", code=1)
    assert "db/main.tf:" in failed.err and "Skipped: db failed." in failed.out


def test_the_drift_check_finds_the_root_that_has_drifted(chain):
    check = ("plan", "-all", "-refresh-only", "-detailed-exitcode", "-json")
    chain.bring_up()
    chain.run(*check)
    chain.world.edit("app-1", value="by hand")
    assert [e["root"] for e in stream(chain.run(*check, code=2), "resource_drift")] == ["app"]
    chain.run(*APPLY, "-refresh-only")
    chain.run(*check)
    assert chain.world.changes() == []


def test_destroy_reverses_the_order(chain):
    chain.bring_up()
    chain.run("destroy", "-root=app", "-root=db", "-root=net", "-auto-approve")
    assert chain.world.changes() == ["delete app", "delete db", "delete net"]


def test_each_round_needs_its_own_approval(in_rounds):
    in_rounds.init()
    in_rounds.run("apply", "-all", stdin="no\n", code=1)
    assert in_rounds.world.changes() == []
    refused = in_rounds.run("apply", "-all", stdin="yes\nno\n", code=1)
    assert "Apply round 2 to 2 roots?" in refused.out and "More rounds remain" in refused.out
    assert sorted(in_rounds.world.changes()) == ["create net", "create other"]


def test_a_failure_skips_only_its_readers_even_those_of_a_later_round(in_rounds):
    in_rounds.init()
    in_rounds.world.on("apply", "net", fail="No room")
    failed = in_rounds.run(*APPLY, "-json", code=1)
    assert endings(failed) == {
        "net": ("failed", None),
        "other": ("done", None),
        "db": ("skipped", "net"),
        "app": ("skipped", "net"),
    }
    assert [e["root"] for e in stream(failed, "diagnostic")] == ["net"]
    assert [e["root"] for e in stream(failed, "apply_complete")] == ["other"]


def test_one_saved_file_is_shown_and_applied_once(chain):
    chain.init()
    chain.run("plan", "-all", "-out=saved")
    roots = json.loads(chain.run("show", "-json", "saved").out)["roots"]
    (db,) = (c for c in roots["db"]["resource_changes"] if c["mode"] == "managed")
    assert len(roots) == 4 and db["change"]["after_unknown"]["value"] is True
    for words in (["show"], ["show", "-markdown"], ["review"]):
        assert "scripted_thing.app will be created" in chain.run(*words, "saved").out
    chain.run("apply", "saved")
    assert "Saved plan is stale" in chain.run("apply", "saved", code=1).err
    assert len(chain.world.changes()) == 4


def test_a_saved_plan_changes_no_root_once_another_has_moved_on(chain):
    chain.bring_up()
    chain.run("plan", "-all", "-replace=net:scripted_thing.net", "-out=saved")
    chain.run("destroy", "-auto-approve", inside="other")
    assert 'In the root "other"' in chain.run("apply", "saved", code=1).err
    assert chain.world.changes() == ["delete other"]


def test_changed_takes_the_edited_root_and_its_readers(chain):
    chain.bring_up()
    committed(chain.top, {".gitignore": ".terraform*\n*.tfstate*\n"})
    assert "No root is selected" in chain.run("plan", "-changed=HEAD", "-detailed-exitcode").out
    chain.write_net("south")
    assert list(endings(chain.run("plan", "-changed=HEAD", "-json"))) == ["net", "db", "app"]
    assert list(endings(chain.run("plan", "-changed=HEAD", "-root=a*", "-json"))) == ["app"]


def test_a_secret_of_one_root_is_in_no_output_of_its_reader(repo):
    repo.write("vault", output("key", '"correct-horse"', "sensitive = true"))
    key = from_root("vault", "key")
    repo.write("app", thing("app", f"value = {key}"), reads=["vault"])
    repo.init()
    runs = [("plan", "-all"), (*APPLY, "-json"), ("destroy", "-all", "-auto-approve")]
    assert not any("correct-horse" in repo.run(*words).text for words in runs)
    assert repo.world.calls("apply")[0]["name"] == "app"


def test_a_destroy_below_the_top_names_the_readers_that_it_leaves_out(repo):
    repo.write("prod/net", output("id", "1"))
    repo.write("prod/app", output("id", from_root("net", "id")), reads=["net"])
    dns = (repo.top / "prod/app/main.tf").read_text().replace("../net", "../prod/net")
    write(repo.top, {"dns/main.tf": dns})
    git(repo.top, "init", "-q")
    repo.bring_up()
    said = repo.run("plan", "-all", "-destroy", inside="prod").text
    assert 'The output "id" is read by "dns" (dns/main.tf:' in said and '"prod/app"' not in said
    assert "Warning: This plan" not in repo.run("plan", "-all", "-destroy").text


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["plan", "-root=nothing"], "No root matches"),
        (["plan", "-changed=HEAD"], "Cannot list changes"),
        (["apply", "-all", "-state=x"], "-state is for one root"),
        (["plan", "-all", "-target=scripted_thing.db"], "starts with its root"),
        (["plan", "-all", "-target=dbs:scripted_thing.db"], 'There is no root "dbs"'),
        (["plan", "-root=app", "-replace=db:scripted_thing.db"], "Root is not selected"),
        (["plan", "-all", "-roots-at-once=0"], "a whole number above 0"),
        (["plan", "-all", "-var=nothing=1"], "which no root declares"),
    ],
)
def test_a_mistake_in_the_flags_is_named(chain, words, said):
    assert said in chain.run(*words, code=1).err


def test_a_loop_is_refused_by_name_and_line(chain):
    chain.write("net", reads=["app"])
    assert '"net" reads "app" at net/main.tf:' in chain.run(*APPLY, code=1).err


def test_a_read_under_another_name_for_the_server_waits_for_the_real_outputs(repo):
    with state_server() as server, state_server() as alias:
        alias.finish_request = server.finish_request
        backend = f'terraform {{\nbackend "http" {{ address = "{server.url}" }}\n}}\n'
        settings = 'backend = "http"', f'config = {{ address = "{alias.url}" }}'
        source = block('data "terraform_remote_state" "net"', *settings)
        repo.write("app", source, thing("app", f"value = {from_root('net', 'id')}"))
        write(repo.top, {"iac-tui.toml": '[roots.app]\nafter = ["net"]'})
        for value in ("old", "new"):
            write(repo.top, {"net/main.tf": backend + output("id", f'"{value}"')})
            repo.bring_up()
            assert repo.world.get("app-1")["value"] == value


def test_target_and_invoke_work_only_in_the_root_that_they_name(chain):
    notify = block('action "scripted_notify" "team"', block("config", 'name = "team"'))
    chain.write("other", thing("other"), notify)
    chain.init()
    chain.run(*APPLY, "-target=net:scripted_thing.net")
    chain.run(*APPLY, "-invoke=other:action.scripted_notify.team")
    assert chain.world.changes() == ["create net"] and len(chain.world.calls("invoked")) == 1


def test_a_saved_plan_starts_no_root_until_all_have_their_variables(chain):
    variables = block('variable "token"', "ephemeral = true") + block('variable "size"')
    chain.write("app", variables, thing("app"), reads=["db"])
    chain.init()
    chain.run("plan", "-all", "-var=token=a", "-var=size=1", "-out=saved")
    assert '"token" is not set' in chain.run("apply", "-input=false", "saved", code=1).err
    differs = chain.run("apply", "-var=token=b", "-var=size=2", "saved", code=1)
    assert "Variable differs" in differs.err and chain.world.changes() == []
    chain.run("apply", "saved", stdin="b\n")
    assert len(chain.world.changes()) == 4
