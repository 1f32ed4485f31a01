"""The `key_provider` and `method` blocks of an encryption configuration."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from iac_core.config.options import Options, conform
from iac_core.diagnostics import error, raising
from iac_core.encryption import table
from iac_core.encryption.keys import CachedKeys
from iac_core.encryption.protocol import BlockSettings, Method, ProvidedKeys
from iac_core.hcl.body import Argument, Block, BodySpec
from iac_core.hcl.eval.context import Context, with_names
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.values.model import ObjectValue, Value, is_wholly_known
from iac_core.values.rebuild import without_marks
from iac_core.values.types import BOOL, STRING, ObjectType, object_of

_ALIAS = "encrypted_metadata_alias"
_TYPES = {"key_provider": [*table.KEY_PROVIDERS], "method": [*table.METHODS, table.UNENCRYPTED]}
_TARGET = object_of({"method": STRING, "enforced": BOOL})


class Definitions:
    """Builds the blocks that are referred to. A reference to a block evaluates to its address."""

    def __init__(
        self,
        blocks: Mapping[tuple[str, ...], Sequence[Block]],
        context: Context,
        folder: Path,
        environ: Mapping[str, str],
    ) -> None:
        names: dict[str, dict[str, dict[str, Value]]] = {kind: {} for kind in _TYPES}
        for (kind, type, name), layers in blocks.items():
            if type not in _TYPES[kind]:
                raise error(
                    f"Unsupported {kind}",
                    f'iac-tui does not support the {kind} "{type}". '
                    f"It supports {', '.join(_TYPES[kind])}.",
                    layers[0].header,
                )
            names[kind].setdefault(type, {})[name] = f"{kind}.{type}.{name}"
        values: dict[str, Value] = {
            kind: ObjectValue({type: ObjectValue(named) for type, named in types.items()})
            for kind, types in names.items()
        }
        self._context = with_names(context, values, secret=True)
        self._blocks = {".".join(key): layers for key, layers in blocks.items()}
        self._folder = folder
        self._environ = environ
        self._keys: dict[str, ProvidedKeys] = {}

    def flag(self, argument: Argument) -> bool:
        return self._value(argument, _TARGET) is True

    def method(self, argument: Argument) -> Method | None:
        """Builds the method that an argument refers to. None stands for `unencrypted`."""
        address = self._value(argument, _TARGET)
        if not (isinstance(address, str) and self._declares("method", address)):
            detail = '"method" must refer to a method block, such as method.aes_gcm.main.'
            raise error("Invalid encryption method", detail, argument.range)
        if self._type(address) == table.UNENCRYPTED:
            self._values(self._blocks[address], object_of({}))
            return None
        method = table.load_method(self._type(address))
        return method(self._settings((address,), method.ARGUMENTS)[0])

    def _declares(self, kind: str, address: str) -> bool:
        return address.startswith(f"{kind}.") and address in self._blocks

    def _type(self, address: str) -> str:
        return self._blocks[address][0].labels[0]

    def _settings(
        self, trail: tuple[str, ...], type: ObjectType
    ) -> tuple[BlockSettings, list[ProvidedKeys]]:
        """Evaluates the last block of `trail`. The list gains the keys that the block asks for."""
        layers = self._blocks[trail[-1]]
        values, used = self._values(layers, type), list[ProvidedKeys]()
        options = Options(trail[-1], values, self._environ, layers[0].header)

        def keys(argument: str) -> ProvidedKeys:
            address = options.required(argument)
            if not self._declares("key_provider", address):
                raise options.invalid(f'"{argument}" must refer to a key_provider block')
            if address in trail:
                raise options.invalid(f'"{argument}" leads back to {address}, in a cycle')
            if address not in self._keys:
                self._keys[address] = self._key_provider((*trail, address))
            used.append(self._keys[address])
            return self._keys[address]

        return BlockSettings(options, values, self._folder, keys), used

    def _key_provider(self, trail: tuple[str, ...]) -> ProvidedKeys:
        address = trail[-1]
        provider = table.load_key_provider(self._type(address))
        arguments = object_of({**provider.ARGUMENTS.attributes, _ALIAS: STRING})
        settings, chained = self._settings(trail, arguments)
        name = settings.options.text(_ALIAS) or address
        keys = CachedKeys(address, name, provider(settings), chained)
        if keys.names.count(name) > 1:
            raise settings.options.invalid(f'the metadata name "{name}" is taken')
        return keys

    def _values(self, layers: Sequence[Block], type: ObjectType) -> dict[str, Value]:
        """Evaluates a block's layers. An argument of an object type may be written as a block."""
        nested = {n: part for n, part in type.attributes.items() if isinstance(part, ObjectType)}
        arguments: dict[str, Argument] = {}
        blocks: dict[str, list[Block]] = {}
        with raising() as diagnostics:
            for layer in layers:
                spec = BodySpec(blocks=dict.fromkeys(nested, ()))
                content, rest = layer.body.partial(spec, diagnostics)
                arguments |= rest.just_arguments(diagnostics)
                for block in content.blocks:
                    blocks.setdefault(block.type, []).append(block)
        values = {name: self._value(argument, type) for name, argument in arguments.items()}
        return values | {n: ObjectValue(self._values(b, nested[n])) for n, b in blocks.items()}

    def _value(self, argument: Argument, owner: ObjectType) -> Value:
        value = without_marks(evaluate(argument.expression, self._context))
        if not is_wholly_known(value):
            detail = f'"{argument.name}" must be known before the state is read.'
            raise error("Unknown value in the encryption block", detail, argument.range)
        return conform(argument.name, value, owner, argument.range)
