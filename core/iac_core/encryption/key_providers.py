"""The `key_provider` and `method` blocks of an encryption configuration."""

import os
from collections.abc import Mapping, Sequence

import msgspec

from iac_core.config.options import Options, conform
from iac_core.diagnostics import Diagnostics, error
from iac_core.encryption.envelope import AES_KEY_BYTES, AesGcm, Derivation, KeyProvider
from iac_core.hcl.body import Argument, Block
from iac_core.hcl.eval.context import Context, with_names
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.values.model import ObjectValue, SequenceValue, Value, is_wholly_known
from iac_core.values.rebuild import without_marks
from iac_core.values.types import BOOL, NUMBER, STRING, ObjectType, list_of, object_of

_SHORTEST_SECRET = 16
_FEWEST_ITERATIONS = 200_000
_PBKDF2 = object_of(
    dict.fromkeys(("passphrase", "chain", "hash_function", "encrypted_metadata_alias"), STRING)
    | dict.fromkeys(("key_length", "iterations", "salt_length"), NUMBER)
)
_SUPPORTED: Mapping[str, Mapping[str, ObjectType]] = {
    "key_provider": {"pbkdf2": _PBKDF2},
    "method": {
        "aes_gcm": object_of({"keys": STRING, "aad": list_of(NUMBER)}),
        "unencrypted": object_of({}),
    },
}
_TARGET = object_of({"method": STRING, "enforced": BOOL})


class Definitions:
    """A reference to one of them evaluates to its address."""

    def __init__(self, blocks: Mapping[tuple[str, ...], Sequence[Block]], context: Context) -> None:
        names: dict[str, dict[str, dict[str, Value]]] = {kind: {} for kind in _SUPPORTED}
        for (kind, type, name), layers in blocks.items():
            if type not in _SUPPORTED[kind]:
                raise error(
                    f"Unsupported {kind}",
                    f'iac-tui does not support the {kind} "{type}". '
                    f"It supports {', '.join(_SUPPORTED[kind])}.",
                    layers[0].header,
                )
            names[kind].setdefault(type, {})[name] = f"{kind}.{type}.{name}"
        values: dict[str, Value] = {
            kind: ObjectValue({type: ObjectValue(named) for type, named in types.items()})
            for kind, types in names.items()
        }
        self._context = with_names(context, values, secret=True)
        self._blocks = {".".join(key): layers for key, layers in blocks.items()}
        self._providers: dict[str, KeyProvider] = {}

    def flag(self, argument: Argument) -> bool:
        return self._value(argument, _TARGET) is True

    def method(self, argument: Argument) -> AesGcm | None:
        address = self._value(argument, _TARGET)
        if not (isinstance(address, str) and self._declares("method", address)):
            detail = '"method" must refer to a method block, such as method.aes_gcm.main.'
            raise error("Invalid encryption method", detail, argument.range)
        options, settings = self._options(address)
        if address.startswith("method.unencrypted."):
            return None
        keys = self._provider(options, "keys", ())
        if keys.key_length not in AES_KEY_BYTES:
            raise options.invalid("the key must be 16, 24 or 32 bytes long")
        aad = settings.get("aad")
        numbers = aad.items if isinstance(aad, SequenceValue) else ()
        octets = [number for number in numbers if type(number) is int and 0 <= number < 256]
        if len(octets) < len(numbers):
            raise options.invalid('"aad" must be a list of numbers from 0 to 255')
        return AesGcm(keys, bytes(octets))

    def _declares(self, kind: str, address: str) -> bool:
        return address.startswith(f"{kind}.") and address in self._blocks

    def _provider(self, user: Options, argument: str, trail: tuple[str, ...]) -> KeyProvider:
        address = user.required(argument)
        if not self._declares("key_provider", address):
            raise user.invalid(f'"{argument}" must refer to a key_provider block')
        if address in trail:
            raise user.invalid(f'"{argument}" leads back to {address}, in a cycle')
        if address not in self._providers:
            self._providers[address] = self._pbkdf2(address, (*trail, address))
        return self._providers[address]

    def _pbkdf2(self, address: str, trail: tuple[str, ...]) -> KeyProvider:
        options = self._options(address)[0]
        options.at_most_one("passphrase", "chain")
        name = options.text("encrypted_metadata_alias") or address
        secret: bytes | KeyProvider
        if "chain" in options:
            secret = self._provider(options, "chain", trail)
            if name in secret.meta:
                raise options.invalid(f'the metadata name "{name}" is taken')
        else:
            secret = options.required("passphrase").encode()
        if (len(secret) if isinstance(secret, bytes) else secret.key_length) < _SHORTEST_SECRET:
            raise options.invalid(f"the passphrase must have {_SHORTEST_SECRET} characters or more")
        return KeyProvider(name, secret, _derivation(options))

    def _options(self, address: str) -> tuple[Options, dict[str, Value]]:
        layers, diagnostics = self._blocks[address], Diagnostics()
        arguments: dict[str, Argument] = {}
        for block in layers:
            arguments |= block.body.just_arguments(diagnostics)
        diagnostics.raise_errors()
        type = _SUPPORTED[layers[0].type][layers[0].labels[0]]
        settings = {name: self._value(argument, type) for name, argument in arguments.items()}
        return Options(address, settings, {}, layers[0].header), settings

    def _value(self, argument: Argument, owner: ObjectType) -> Value:
        value = without_marks(evaluate(argument.expression, self._context))
        if not is_wholly_known(value):
            detail = f'"{argument.name}" must be known before the state is read.'
            raise error("Unknown value in the encryption block", detail, argument.range)
        return conform(argument.name, value, owner, argument.range)


def _derivation(options: Options) -> Derivation:
    salt_length = options.number("salt_length", default=32)
    if not 0 < salt_length <= 2**16:
        raise options.invalid('"salt_length" must be from 1 to 65536')
    settings = {
        "salt": os.urandom(salt_length),
        "iterations": options.number("iterations", default=600_000),
        "hash_function": options.text("hash_function", default="sha512"),
        "key_length": options.number("key_length", default=32),
    }
    try:
        derivation = msgspec.convert(settings, Derivation)
    except msgspec.ValidationError as problem:
        raise options.invalid(f"a setting is out of range ({problem})") from None
    if derivation.iterations < _FEWEST_ITERATIONS:
        raise options.invalid(f'"iterations" must be at least {_FEWEST_ITERATIONS}')
    return derivation
