import json
import tomllib

import pytest

from tests.parity.comparing import differences
from tests.parity.playing import CASES, answer_file, play
from tests.support.command import iac_tui


@pytest.mark.parametrize(
    "file", sorted(CASES.rglob("*.toml")), ids=lambda file: f"{file.parent.name}/{file.stem}"
)
def test_agrees_with_its_judge(file, tmp_path):
    wanted = json.loads(answer_file(file).read_text())
    found, seen = play(tomllib.loads(file.read_text()), iac_tui, tmp_path), {}
    for number, (want, got) in enumerate(zip(wanted, found, strict=True), 1):
        assert got["fails"] == want["fails"], f"step {number} said: {got['said']}"
        assert list(differences(want, got | {"said": ""}, f"step {number}", seen)) == []
