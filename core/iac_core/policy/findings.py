"""Reads a policy command's findings. Its exit status alone decides whether they block."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress
from iac_core.plans.policy import Finding, PolicyVerdict
from iac_core.policy.command import CommandOutput

_MOST_FINDINGS = 10_000
_LONGEST_MESSAGE = 2_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CONFTEST_LINE = re.compile(r"^(FAIL|WARN|EXCP) - (?:- |.*? - )\S+ - ", re.MULTILINE)
_CONFTEST_TOTAL = re.compile(r"^\d+ tests?, \d+ passed, .*\Z", re.MULTILINE)
_STEP = r'[\w-]+(?:\[(?:\d+|"(?:[^"\\\n]|\\.)*")\])?'
_PATH = re.compile(rf"{_STEP}(?:\.{_STEP})*")
_STEPS = re.compile(_STEP)
_DEEPEST = 64


class _Result(Struct, frozen=True):
    msg: str
    metadata: dict[str, Any] = {}


class _Namespace(Struct, frozen=True):
    """This is one element of `conftest test --output=json`."""

    namespace: str
    failures: list[_Result] = []
    warnings: list[_Result] = []


class _Said(Struct, frozen=True):
    message: str
    is_failure: bool
    subject: str = ""


class Subjects:
    """Finds the changes that a text names, by an instance's address or by its block's."""

    def __init__(self, changing: Iterable[InstanceAddress], unchanged: Iterable[InstanceAddress]):
        self._named: dict[str, list[str]] = {}
        for instance in changing:
            for name in {str(instance), str(instance.config)}:
                self._named.setdefault(name, []).append(str(instance))
        for instance in unchanged:
            self._named.setdefault(str(instance), [])

    def named_in(self, text: str) -> tuple[str, ...]:
        found: list[str] = []
        for path in _PATH.findall(text):
            steps = _STEPS.findall(path)[:_DEEPEST]
            # An attribute may follow the address.
            starts = (".".join(steps[:end]) for end in range(len(steps), 1, -1))
            found += next((self._named[each] for each in starts if each in self._named), ())
        return tuple(dict.fromkeys(found))


def verdict_of(
    policy: str, output: CommandOutput, subjects: Subjects, mask: Callable[[str], str]
) -> PolicyVerdict:
    stdout, stderr = (_COLOUR.sub("", text).strip() for text in (output.stdout, output.stderr))
    failed = bool(output.status or output.problem)
    said = _from_conftest(stdout)
    if said is None:
        # A secret of several lines is masked before its lines are parted.
        lines = mask(stdout).splitlines()
        said = [_Said(line.strip(), True) for line in lines if line.strip()]
    if output.problem:
        said.insert(0, _Said(output.problem, True))
    if failed and stderr:
        said.append(_Said(stderr, True))
    if failed and not any(each.is_failure for each in said):
        said.append(_Said(f"The command exited with status {output.status}.", True))
    findings = [
        Finding(
            policy,
            _shortened(mask(each.message)),
            failed and each.is_failure,
            subjects.named_in(f"{each.subject} {_shortened(each.message)}"),
        )
        for each in _first(said)
    ]
    return PolicyVerdict(policy, tuple(dict.fromkeys(findings)))


def _first(said: Collection[_Said]) -> Iterator[_Said]:
    yield from sorted(said, key=lambda each: not each.is_failure)[:_MOST_FINDINGS]
    if len(said) > _MOST_FINDINGS:
        yield _Said(f"{len(said) - _MOST_FINDINGS:,} more findings are left out.", False)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}…"


def _from_conftest(text: str) -> list[_Said] | None:
    """Reads conftest's JSON or its usual output. Returns None for any other text."""
    with suppress(msgspec.DecodeError, RecursionError):
        return [
            _Said(result.msg, is_failure, str(result.metadata.get("address", "")))
            for each in msgspec.json.decode(text, type=list[_Namespace])
            for is_failure, results in ((True, each.failures), (False, each.warnings))
            for result in results
        ]
    body, totals = _CONFTEST_TOTAL.subn("", text)
    before, *parts = _CONFTEST_LINE.split(body)
    if not totals or before.strip():
        return None
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [_Said(message.strip(), word == "FAIL") for word, message in pairs if word != "EXCP"]
