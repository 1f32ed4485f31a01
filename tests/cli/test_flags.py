import re
import shlex
from pathlib import Path

import pytest

from iac_tui.cli.catalogue import COMMANDS
from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import initialised
from tests.support.module_hosts import ModuleHost
from tests.support.registry import zipped

REFERENCE = Path(__file__).parents[2] / "docs" / "commands.md"

# OpenTofu 1.11.5 exits with the same code.
EXIT_CODES = {
    "plan -detailed-exitcode": 0,
    "plan -detailed-exitcode -var n=3": 2,
    "plan -show-sensitive -deprecation=module:none -consolidate-errors -parallelism=0": 0,
    "plan -lock-timeout=1": 1,
    "plan -refresh=false -refresh-only": 1,
    "plan -var nothing=1": 1,
    "apply -input=false -var n=3": 1,
    "apply -json": 1,
    "validate -concise -consolidate-errors": 0,
    "get -json": 0,
    "init -cloud=false -ignore-remote-version": 0,
    "show -json -config": 0,
    "show -config": 1,
    "show -json -state -plan=p": 1,
    "output -compact-warnings": 0,
    "output nothing": 1,
    "output -raw list": 1,
    "output -state=missing.tfstate text": 0,
    "state ls module.m": 0,
    "state list nope.nope": 1,
    "state show terraform_data.a": 1,
    "state rm -dry-run nope.nope": 0,
    "state rm nope.nope": 1,
    "taint -allow-missing a.b": 0,
    "untaint terraform_data.a[0]": 1,
    "env list": 0,
    "workspace select nope": 1,
    "workspace delete default": 1,
    "graph -type=plan -draw-cycles -module-depth=1 -verbose": 0,
    "graph -type=bogus": 1,
    "providers -test-directory=x": 0,
    "providers schema": 1,
}


def test_exit_codes_are_opentofus_and_none_of_these_changes_the_state(applied):
    before = (applied / "terraform.tfstate").read_bytes()
    assert {line: iac_tui(applied, *shlex.split(line)).code for line in EXIT_CODES} == EXIT_CODES
    assert (applied / "terraform.tfstate").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["stacks"], '"stacks" is not supported'),
        (["plan", "-outt=p"], '"-out"'),
    ],
)
def test_what_is_not_supported_is_refused_by_name(tmp_path, words, named):
    finished = iac_tui(tmp_path, *words)
    assert (finished.code, finished.out) == (1, "")
    assert named in finished.err


def test_help_and_the_reference_have_every_command_and_flag(tmp_path):
    reference = REFERENCE.read_text()
    for command in COMMANDS:
        help = iac_tui(tmp_path, *command.name.split(), "-help").out
        assert f"`{command.name}" in reference
        for flag in command.flags:
            assert flag.spelling in help
            assert re.search(rf"`-{flag.name}[`=]", reference), flag.name


@pytest.mark.parametrize(
    "line",
    ["plan -replace=terraform_data.secret", "show", "state show terraform_data.secret", "output"],
)
def test_a_secret_is_shown_only_when_asked_for(applied, line):
    assert "correct-horse" not in iac_tui(applied, *line.split()).text
    assert "correct-horse" in iac_tui(applied, *line.split(), "-show-sensitive").out


@pytest.mark.parametrize(("level", "warnings"), [("all", 2), ("local", 1), ("none", 0)])
def test_deprecation_chooses_whose_warnings_to_show(tmp_path, level, warnings):
    call = 'module "old" {\n source = "./old"\n v = 1\n}\n'
    old = 'variable "v" { deprecated = "Gone soon." }'
    with ModuleHost() as host:
        url = host.serve(
            "/far.zip", zipped({"main.tf": call.encode(), "old/main.tf": old.encode()})
        )
        main = f'{call}module "far" {{ source = "{url}" }}'
        folder = initialised(tmp_path, {"main.tf": main, "old/main.tf": old})
    assert (
        iac_tui(folder, "plan", f"-deprecation=module:{level}").out.count("Gone soon") == warnings
    )


def test_typed_flags_beat_the_general_extra_words_which_beat_the_commands_own(applied):
    environ = peers.environment() | {"TF_CLI_ARGS": "-var=n=8", "TF_CLI_ARGS_console": "-var n=9"}
    assert iac_tui(applied, "console", stdin="var.n", environ=environ).out == '"8"\n'
    assert iac_tui(applied, "console", "-var=n=7", stdin="var.n", environ=environ).out == '"7"\n'
