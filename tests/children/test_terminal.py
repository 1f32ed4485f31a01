"""What a child said last is the same whenever the front end happens to poll."""

import os

import pytest

from iac_core.children.terminal import ChildTerminal


@pytest.fixture
def child():
    """Yields a terminal, and the descriptor that a child would have as its streams."""
    terminal = ChildTerminal("A helper")
    stream = terminal.open_stream()
    yield terminal, stream
    os.close(stream)
    terminal.close()


@pytest.mark.parametrize("polls", [(), ("answered",), ("refused",), ("answered", "refused")])
def test_the_last_words_leave_out_the_answer_and_its_echo(child, polls):
    terminal, stream = child
    os.write(stream, b"Token: ")
    shown = terminal.take_output()
    terminal.type(b"123\n")
    assert os.read(stream, 100) == b"123\n"
    shown += terminal.take_output() if "answered" in polls else b""
    os.write(stream, b"refused\n")
    shown += terminal.take_output() if "refused" in polls else b""
    terminal.close()
    assert terminal.last_said == b"refused\r\n"
    assert shown + terminal.take_output() == b"Token: 123\r\nrefused\r\n"


def test_closing_keeps_more_than_one_read_gives(child):
    terminal, stream = child
    os.write(stream, said := b"." * 6000 + b"refused")
    terminal.close()
    assert terminal.last_said.endswith(b"refused")
    assert terminal.take_output() == said
