"""Scans an address without loading the grammar, since state files are full of addresses."""

import re

from iac_core.diagnostics import Range, Source, error
from iac_core.hcl.nodes import AttributeStep, IndexStep, Step, Traversal
from iac_core.values.text import is_identifier, normalise

_NAME = r"""[^\s.\[\]"]+"""
_ROOT = re.compile(rf"\s*({_NAME})\s*")
_STEP = re.compile(
    rf"""(?:\.\s*(?P<name>{_NAME})
       |\[\s*(?P<number>[0-9]{{1,18}})\s*\]
       |\[\s*"(?P<string>(?:[^"\\\n]|\\[nrt"\\]|\\u[0-9a-fA-F]{{4}}
                          |\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{{4}})*)"\s*\]
       )\s*""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\u.{4}|\\U.{8}|\\.|\$\$\{|%%\{")
_ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}


def scan(text: str) -> Traversal:
    whole = Range(Source("<address>", text), 0, len(text))
    root = _ROOT.match(text)
    if root is None or not is_identifier(root[1]):
        raise error("Invalid address", f"{text!r} must start with a name.")
    steps: list[Step] = []
    position = root.end()
    while position < len(text):
        step = _STEP.match(text, position)
        if step is None or not is_identifier(step["name"] or "_"):
            raise error(
                "Invalid address",
                f"{text!r} cannot be read from {text[position:]!r} on. A key is a whole number or "
                "a string in double quotes, which a shell removes unless the address is in single "
                "quotes.",
            )
        if step["name"]:
            steps.append(AttributeStep(whole, step["name"]))
        elif step["number"]:
            steps.append(IndexStep(whole, int(step["number"])))
        else:
            key = _ESCAPE.sub(_unescape, step["string"])
            steps.append(IndexStep(whole, normalise(key)))
        position = step.end()
    return Traversal(whole, root[1], tuple(steps))


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape.startswith(("\\u", "\\U")):
        return chr(int(escape[2:], 16))
    return _ESCAPED.get(escape, escape[1:])
