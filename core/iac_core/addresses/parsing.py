"""Parses addresses from text and from traversals."""

import re
from collections import deque
from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from iac_core.addresses.providers import (
    LEGACY_NAMESPACE,
    OPENTOFU_REGISTRY,
    TERRAFORM_PROVIDER,
    ProviderAddress,
    ProviderSource,
)
from iac_core.addresses.resources import (
    ROOT,
    ConfigAddress,
    InstanceAddress,
    Key,
    Mode,
    ModuleAddress,
    ResourceName,
    Target,
)
from iac_core.addresses.scanning import scan
from iac_core.diagnostics import DiagnosticError, Range, error
from iac_core.hcl.nodes import AttributeStep, IndexStep, Step, Traversal, path_of
from iac_core.values.paths import Path

_PART = re.compile(r"[^\W_]+(-[^\W_]+)*")
_HOST = re.compile(r"[^\W_]([\w-]*[^\W_])?(\.[^\W_]([\w-]*[^\W_])?)*(:[0-9]{1,5})?")


def key_of(step: IndexStep) -> int | str:
    if type(step.key) is int or type(step.key) is str:
        return step.key
    raise error("Invalid instance key", "A key is a string or a whole number.", step.range)


class _Reader:
    """Takes the parts of an address off the front of a traversal."""

    def __init__(self, traversal: Traversal, range: Range | None) -> None:
        self._text = traversal.range.text
        self._range = range
        self.steps = deque[Step]((AttributeStep(traversal.range, traversal.root), *traversal.steps))

    def invalid(self, reason: str) -> DiagnosticError:
        return error("Invalid address", f"In {self._text}, {reason}.", self._range)

    def take(self, word: str) -> bool:
        first = self.steps[0] if self.steps else None
        if isinstance(first, AttributeStep) and first.name == word:
            self.steps.popleft()
            return True
        return False

    def name(self, expected: str) -> str:
        step = self.steps.popleft() if self.steps else None
        if not isinstance(step, AttributeStep):
            raise self.invalid(f"{expected} is missing")
        return step.name

    def key(self) -> Key:
        first = self.steps[0] if self.steps else None
        if not isinstance(first, IndexStep):
            return None
        self.steps.popleft()
        return key_of(first)

    def module(self) -> ModuleAddress:
        steps = []
        while self.take("module"):
            steps.append((self.name("the name of the module"), self.key()))
        return ModuleAddress(tuple(steps))

    def action(self) -> Target:
        module = self.module()
        if not self.take("action"):
            raise self.invalid("an action is needed, as in action.TYPE.NAME")
        type, name = self.name("the type of the action"), self.name("the name of the action")
        key = self.key()
        if self.steps:
            raise self.invalid("nothing but one instance key may follow the action's name")
        return Target(module, ResourceName(Mode.ACTION, type, name), key)

    def target(self) -> Target:
        module = self.module()
        if not self.steps:
            return Target(module)
        mode = Mode.MANAGED
        if self.take("data"):
            mode = Mode.DATA
        elif self.take("ephemeral"):
            mode = Mode.EPHEMERAL
        type = self.name("the type of the resource")
        name = self.name("the name of the resource, after its type,")
        key = self.key()
        if self.steps:
            raise self.invalid("nothing but one instance key may follow the resource's name")
        return Target(module, ResourceName(mode, type, name), key)


def target_of(traversal: Traversal) -> Target:
    return _Reader(traversal, traversal.range).target()


def parse_target(text: str) -> Target:
    return _Reader(scan(text), None).target()


def parse_action(text: str) -> Target:
    return _Reader(scan(text), None).action()


def parse_action_instance(text: str) -> InstanceAddress:
    target = parse_action(text)
    assert target.resource is not None
    return InstanceAddress(target.module, target.resource, target.key)


def parse_instance(text: str) -> InstanceAddress:
    target = parse_target(text)
    if target.resource is None:
        raise error("Invalid address", f"{text} is a module, but a resource is needed here.")
    return InstanceAddress(target.module, target.resource, target.key)


@lru_cache(maxsize=4096)
def parse_module(text: str) -> ModuleAddress:
    """Parses a module's address, which is empty for the root module."""
    if not text:
        return ROOT
    target = parse_target(text)
    if target.resource is not None:
        raise error("Invalid address", f"{text} is a resource, but a module is needed here.")
    return target.module


def parse_config_address(text: str) -> ConfigAddress:
    """Parses a resource's address, and drops the instance keys that old states have."""
    return parse_instance(text).config


@lru_cache(maxsize=1024)
def parse_provider_address(text: str) -> ProviderAddress:
    reader = _Reader(scan(text), None)
    module = reader.module()
    if any(key is not None for _, key in module.steps):
        raise reader.invalid("a provider's module cannot have an instance key")
    if not reader.take("provider"):
        raise reader.invalid('the word "provider" is missing')
    written = reader.key()
    if isinstance(written, str):
        source = parse_provider_source(written, OPENTOFU_REGISTRY)
    else:
        source = _legacy_source(reader.name("the source of the provider"))
    alias = reader.name("the alias") if reader.steps else ""
    key = reader.key()
    if reader.steps:
        raise reader.invalid("nothing but one instance key may follow the alias")
    return ProviderAddress(source, module.path, alias, key)


def _legacy_source(type: str) -> ProviderSource:
    """Returns what `provider.aws`, in a state from before Terraform 0.13, stands for."""
    if type == "terraform":
        return TERRAFORM_PROVIDER
    return ProviderSource(OPENTOFU_REGISTRY, LEGACY_NAMESPACE, type)


def is_provider_name(text: str) -> bool:
    """Tells whether the text can be a provider's type, namespace or local name."""
    return _PART.fullmatch(text) is not None


def normal_host(text: str) -> str | None:
    """Returns a registry's host name in the form that compares equal, or None if it is not one."""
    return text.lower().removesuffix(":443") if _HOST.fullmatch(text) else None


def parse_provider_source(
    text: str, default_host: str, range: Range | None = None
) -> ProviderSource:
    def invalid(reason: str) -> DiagnosticError:
        return error("Invalid provider source", f"{text!r} {reason}.", range)

    parts = text.lower().split("/")
    if len(parts) > 3:
        raise invalid("must have the form [hostname/]namespace/type")
    written_host, namespace, type = [default_host, "hashicorp"][: 3 - len(parts)] + parts
    host = normal_host(written_host)
    if host is None:
        raise invalid("does not start with a valid host name")
    if not is_provider_name(type) or not (
        is_provider_name(namespace) or namespace == LEGACY_NAMESPACE
    ):
        raise invalid("may have only letters, digits and single dashes in its namespace and type")
    if type.startswith(("terraform-", "opentofu-")):
        short = re.sub("^(terraform|opentofu)-(provider-)?", "", type)
        raise invalid(f'names a repository, not a provider. Use "{namespace}/{short}"')
    return ProviderSource(host, namespace, type)


def parse_attribute(text: str) -> tuple[Target, Path]:
    """Reads an address that may be followed by the path to an attribute."""
    whole = scan(text)
    with suppress(DiagnosticError):
        return _Reader(whole, None).action(), ()
    for length in reversed(range(len(whole.steps))):
        with suppress(DiagnosticError):
            target = target_of(replace(whole, steps=whole.steps[: length + 1]))
            return target, path_of(whole.steps[length + 1 :])
    return parse_target(text), ()
