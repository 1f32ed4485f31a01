"""Implements digests of text and of files."""

import hashlib
from collections.abc import Callable
from functools import partial

from iac_core.functions.definitions import Family, FunctionEnvironment, text
from iac_core.functions.encodings import bytes_of, to_base64
from iac_core.functions.files import opened

family = Family()

_DIGESTS: dict[str, tuple[str, Callable[[bytes], str]]] = {
    "md5": ("md5", bytes.hex),
    "sha1": ("sha1", bytes.hex),
    "sha256": ("sha256", bytes.hex),
    "sha512": ("sha512", bytes.hex),
    "base64sha256": ("sha256", to_base64),
    "base64sha512": ("sha512", to_base64),
}


def _of_text(algorithm: str, spell: Callable[[bytes], str], text: str) -> str:
    return spell(hashlib.new(algorithm, bytes_of(text), usedforsecurity=False).digest())


def _of_file(
    algorithm: str, spell: Callable[[bytes], str], where: FunctionEnvironment, path: str
) -> str:
    digest = hashlib.new(algorithm, usedforsecurity=False)
    with opened(where, path) as file:
        return spell(hashlib.file_digest(file, lambda: digest).digest())


for _name, _recipe in _DIGESTS.items():
    family.define(_name, text("text"))(partial(_of_text, *_recipe))
    family.define(f"file{_name}", text("path"), surrounded=True)(partial(_of_file, *_recipe))
