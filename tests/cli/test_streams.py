import json
import shutil
from collections import Counter

import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import initialised, messages, write

FAILING = (
    'resource "terraform_data" "f" {\n provisioner "local-exec" { command = "echo a; exit 1" }\n}'
)
SCRIPT = [
    "plan -json -out=saved",
    "apply -json saved",
    "apply -json -auto-approve -var n=1 -replace=terraform_data.secret",
    "refresh -json -var n=1",
    "destroy -json -auto-approve",
]


def facts(stream):
    """All but the wording, the times, the random ids and the tool's version."""

    def steady(pairs):
        varying = ("@timestamp", "elapsed_seconds", "id_value", "diagnostic", "tofu")
        kept = {key: None if key in varying else value for key, value in pairs}
        return kept if "changes" in kept else kept | {"@message": None}

    found = (json.loads(line, object_pairs_hook=steady) for line in stream.splitlines())
    return Counter(json.dumps(each, sort_keys=True) for each in found if each["type"] != "log")


def test_the_stream_is_opentofus(fresh, tmp_path_factory):
    theirs = shutil.copytree(fresh, tmp_path_factory.mktemp("tofu"), dirs_exist_ok=True)
    for line in SCRIPT:
        wanted = peers.run("tofu", theirs, *line.split()).stdout
        assert facts(iac_tui(fresh, *line.split()).out) == facts(wanted), line


def test_a_failed_provisioner_is_reported_before_its_resource(tmp_path):
    finished = iac_tui(write(tmp_path, {"main.tf": FAILING}), "apply", "-json", "-auto-approve")
    types = [json.loads(line)["type"] for line in finished.out.splitlines()]
    assert finished.code == 1
    assert [type for type in types if "errored" in type] == ["provision_errored", "apply_errored"]
    assert len(messages(finished, "change_summary")) == 1


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ('output "o" {\n  value = var.nope\n}', 'output "o"'),
        ("locals {\n  a = {\n    b = var.nope\n  }\n}", "locals"),
        ("locals {\n}\n\nstray = 1", None),
    ],
)
def test_a_diagnostic_names_the_block_around_it(tmp_path, text, context):
    document = json.loads(iac_tui(write(tmp_path, {"main.tf": text}), "validate", "-json").out)
    assert (document["valid"], document["error_count"]) == (False, 1)
    assert document["diagnostics"][0]["snippet"]["context"] == context


@pytest.mark.parametrize("line", ["show -json", "show -json -config", "output -json"])
def test_documents_are_opentofus(applied, line):
    wanted = peers.run("tofu", applied, *line.split()).stdout
    assert json.loads(iac_tui(applied, *line.split()).out) == json.loads(wanted)


def test_a_providers_log_has_no_secrets(tmp_path):
    main = """
    variable "key" { sensitive = true }
    data "local_file" "missing" { filename = var.key }
    """
    initialised(tmp_path, {"main.tf": main})
    environ = peers.environment() | {"TF_LOG": "trace", "TF_LOG_PATH": "provider.log"}
    iac_tui(tmp_path, "plan", "-var=key=correct-horse", environ=environ)
    log = (tmp_path / "provider.log").read_text()
    assert "(sensitive value)" in log
    assert "correct-horse" not in log
