"""What a run says: secrets are masked where they are quoted, and nowhere else."""

import pytest

from iac_core.api import MASK, LockInfo, MissingVariables, NotInitialised, StateLocked
from iac_core.diagnostics import DiagnosticError
from tests.support.bench import errors, thing
from tests.support.configurations import block


def secret(text):
    return block('variable "hidden"', "sensitive = true", f'default = "{text}"')


def failure_of(run):
    with pytest.raises(DiagnosticError) as raised:
        run.result()
    said = [(each.code, each.summary, each.detail) for each in raised.value.diagnostics]
    return type(raised.value), said


@pytest.mark.parametrize(
    ("expected", "word", "blocks"),
    [
        (MissingVariables, "required", block('variable "size"')),
        (NotInitialised, "installed", thing("a")),
        (NotInitialised, "installed", block('module "m"', 'source = "example.com/a/b/c"')),
    ],
    ids=["variable", "provider", "module"],
)
def test_a_secret_that_is_a_word_of_an_error_changes_nothing_in_it(
    runtime, tmp_path, expected, word, blocks
):
    def failure_with(text):
        (tmp_path / "main.tf").write_text(secret(text) + blocks + "\n")
        return failure_of(runtime.open(tmp_path).plan())

    kind, said = usual = failure_with("nothing-like-it")
    assert kind is expected and word in str(said)
    assert failure_with(word) == usual


def test_a_held_lock_is_reported_whole_though_a_secret_is_a_word_of_it(open_root, server, backend):
    root = open_root("a", backend, secret("locked"))
    server.lock = LockInfo.new("OperationTypeApply", "elsewhere").encode()
    kind, [(_, summary, _)] = failure_of(root.plan())
    assert (kind, summary) == (StateLocked, "Error acquiring the state lock")


def test_such_a_secret_is_masked_where_a_message_quotes_it(open_root):
    root = open_root("a", secret("required"), block('output "o"', 'value = { a = 1 }["required"]'))
    (problem,) = root.plan().result().diagnostics
    assert f'"{MASK}"' in problem.detail and "required" not in problem.detail
    assert "required" not in problem.range.source.line(problem.range.line)


def test_such_a_secret_is_masked_in_what_a_provider_says(open_root, world):
    root = open_root("a", secret("required"), thing("a"))
    world.on("plan", fail="The password required was refused")
    planning = root.plan()
    assert errors(planning.result()) == errors(planning) == [f"The password {MASK} was refused"]


def test_a_run_that_starts_over_forgets_the_errors_of_its_first_attempt(open_root):
    root = open_root("a", thing("a"))
    marker = root.settings.folder / "LABEL_REQUIRED"
    marker.touch()
    assert root.plan().result().errored
    marker.unlink()
    planning = root.plan()
    assert errors(planning.result()) == errors(planning) == []
