"""Writes `encryption` blocks."""

import json
import sys
from pathlib import Path


def keyed(type, name, *settings):
    """A key provider, and an `aes_gcm` method of the same name that uses it."""
    method = f'method "aes_gcm" "{name}" {{ keys = key_provider.{type}.{name} }}'
    return "\n".join([f'key_provider "{type}" "{name}" {{', *settings, "}", method])


def target(block, method="aes_gcm.a", fallback="", more=""):
    fallback = fallback and f"fallback {{ method = method.{fallback} }}"
    return f"{block} {{\nmethod = method.{method}\n{fallback}\n{more}\n}}"


def encryption(*parts):
    return "\n".join(["encryption {", *parts, "}"])


def program(role, secret):
    """The command that runs key_program.py as the key provider "keys" or as a "method"."""
    return json.dumps(
        [sys.executable, "-S", str(Path(__file__).with_name("key_program.py")), role, secret]
    )


def external_method(secret, *settings):
    commands = [f"{verb}_command = {program('method', secret)}" for verb in ("encrypt", "decrypt")]
    return "\n".join(['method "external" "a" {', *commands, *settings, "}"])
