"""Whatever is written reads back as the same value, and is laid out as `tofu fmt` would."""

import json
import random

import pytest

from iac_core.hcl.write.blocks import BlockCode, CallCode, blocks_text, string_code
from iac_core.values.quoting import quote
from tests.support import peers
from tests.support.command import iac_tui

PIECES = ["\n", "\n", "\n", " ", "  ", "\t", "a", "店", "$", "%", "{", "${", "%{", "$${x}", "~}"]
PIECES += ['"', "\\", "EOT", "\nEOT\n", "for", "#"]
RARE = ["\r\n", "\x1b", "\u2028", "\u00a0"]


def sample(chance, depth=0):
    """A value, and the code for it."""
    kind = chance.random() if depth < 3 else 0
    if kind < 0.6:
        text = "".join(chance.choices(PIECES + RARE * (kind < 0.1), k=chance.randrange(12)))
        return text, string_code(text)
    pairs = [sample(chance, depth + 1) for _ in range(chance.randrange(4))]
    values, codes = [value for value, _ in pairs], [code for _, code in pairs]
    if kind < 0.75:
        return values, codes
    keys = chance.sample(["for", "a", "long_name", "店 舗", "${x}", "a:b", "null", "1"], len(pairs))
    value, code = dict(zip(keys, values, strict=True)), dict(zip(keys, codes, strict=True))
    return value, code if kind < 0.9 else CallCode("merge", code)


@pytest.fixture
def values(tmp_path):
    chance = random.Random(6)
    samples = {f"v{n}": sample(chance) for n in range(400)}
    table = BlockCode("locals", (), {name: code for name, (_, code) in samples.items()})
    output = BlockCode("output", ("all",), {"value": [f"local.{name}" for name in samples]})
    (tmp_path / "main.tf").write_text(blocks_text([table, output]))
    return [value for value, _ in samples.values()]


def stored(folder):
    return json.loads((folder / "terraform.tfstate").read_text())["outputs"]["all"]["value"]


def test_text_stays_text(tmp_path, values):
    finished = iac_tui(tmp_path, "apply", "-auto-approve")
    assert finished.code == 0, finished.err
    assert stored(tmp_path) == values


def test_opentofu_reads_the_same_and_has_nothing_to_format(tmp_path, values):
    peers.run("tofu", tmp_path, "fmt", "-check", "-diff")
    peers.run("tofu", tmp_path, "apply", "-auto-approve")
    assert stored(tmp_path) == values


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("a\n  b\n", "<<-EOT\n    a\n      b\n  EOT"),
        ("a\n${b}", "chomp(<<-EOT\n    a\n    $${b}\n  EOT\n  )"),
        (" a\n b\n", "<<EOT\n a\n b\nEOT"),
        ("one line\n", quote("one line\n")),
        ("a\r\nb\r\n", quote("a\r\nb\r\n")),
    ],
)
def test_text_of_several_lines_is_a_heredoc(text, written):
    assert (
        blocks_text([BlockCode("b", (), {"x": string_code(text)})])
        == f"b {{\n  x = {written}\n}}\n"
    )
