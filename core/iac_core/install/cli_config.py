"""The CLI configuration that OpenTofu and Terraform share: tokens, mirrors and the plugin cache."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from iac_core.addresses.parsing import normal_host, parse_provider_source
from iac_core.addresses.providers import OPENTOFU_REGISTRY, TERRAFORM_REGISTRY, ProviderSource
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error, raising
from iac_core.hcl.body import Block, Body, BodySpec
from iac_core.hcl.eval.evaluate import constant
from iac_core.install.cli_files import chosen_file, config_files, read_config
from iac_core.values.json_codec import encode_implied

T = TypeVar("T")

_INVALID = "Invalid CLI configuration"
_TOP = BodySpec(
    frozenset({"plugin_cache_dir", "plugin_cache_may_break_dependency_lock_file"}),
    blocks={
        "credentials": ("host",),
        "credentials_helper": ("name",),
        "host": ("host",),
        "oci_credentials": ("repository",),
        "oci_default_credentials": (),
        "provider_installation": (),
        "registry_protocols": (),
    },
)
_INSTALLATION = BodySpec(
    frozenset({"dev_overrides"}),
    blocks=dict.fromkeys(("direct", "filesystem_mirror", "network_mirror", "oci_mirror"), ()),
)


class InstallationMethod(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A method is one way to install providers. `kind` is the type of its block."""

    kind: str = ""
    path: str = ""
    url: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    download_retry_count: int | None = None
    repository_template: str = ""
    trust_all_hashes: bool = False

    def covers(self, source: ProviderSource) -> bool:
        def matches(pattern: str) -> bool:
            *host, namespace, type = pattern.lower().split("/")
            hosts = host or [OPENTOFU_REGISTRY, TERRAFORM_REGISTRY]
            return (
                ("*" in hosts or source.host in hosts)
                and namespace in ("*", source.namespace)
                and type in ("*", source.type)
            )

        included = not self.include or any(map(matches, self.include))
        return included and not any(map(matches, self.exclude))


class OciCredentials(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An `oci_credentials` block holds a login, a pair of tokens, or the name of a helper."""

    username: str = ""
    password: str = ""
    access_token: str = ""
    refresh_token: str = ""
    docker_credentials_helper: str = ""


class OciDefaults(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `oci_default_credentials` block says where else credentials are looked for."""

    discover_ambient_credentials: bool = True
    docker_style_config_files: tuple[str, ...] | None = None
    docker_credentials_helper: str = ""


class _Settings(msgspec.Struct, frozen=True):
    """These are the arguments of all the other blocks."""

    token: str = ""
    args: tuple[str, ...] = ()
    services: dict[str, object] | list[dict[str, object]] = {}
    retry_count: int | None = None
    request_timeout_seconds: int | None = None


class CliConfig:
    def __init__(self, environ: Mapping[str, str], folder: Path, launched_in: Path) -> None:
        """Makes the default configuration. `load` also reads the files and the environment."""
        self.environ = environ
        self.folder = folder
        self.launched_in = launched_in
        """The command began in this directory, before `-chdir`."""
        self.tokens: dict[str, str] = {}
        self.credentials_helper: tuple[str, ...] = ()
        """The helper's name is followed by its arguments."""
        self.services: dict[str, dict[str, object]] = {}
        """A host that is listed here needs no service discovery."""
        self.oci_credentials: dict[str, OciCredentials] = {}
        self.oci_defaults = OciDefaults()
        self.methods: list[InstallationMethod] | None = None
        self.dev_overrides: dict[ProviderSource, Path] = {}
        self.plugin_cache: Path | None = None
        self.trusts_plugin_cache = False
        self.retries = self.download_retries = 3
        self.timeout = 10

    @classmethod
    def load(
        cls,
        environ: Mapping[str, str],
        folder: Path,
        launched_in: Path | None = None,
        *,
        mentioning: str = "",
    ) -> "CliConfig":
        """Reads the user's files, except those that lack the word in `mentioning`."""
        config = cls(environ, folder, launched_in or folder)
        for path in config_files(environ, config.launched_in):
            try:
                if body := read_config(path, mentioning):
                    config._read(body)
            except DiagnosticError as failure:
                # With its range, a diagnostic would show a line that may hold a token.
                first = failure.diagnostics[0]
                raise error(_INVALID, f"{first.range or path}: {first.detail}") from None
        config._read_environment()
        return config

    def warnings(self) -> Iterator[Diagnostic]:
        if (chosen := chosen_file(self.environ, self.launched_in)) and not chosen.exists():
            detail = f"There is no file {chosen}, so no mirror or token is taken from it."
            yield Diagnostic(Severity.WARNING, "CLI configuration not found", detail)

    def _read(self, body: Body) -> None:
        # The rest of the file is about features of other tools, such as update checks.
        with raising() as diagnostics:
            content, _ = body.partial(_TOP, diagnostics)
        for name, argument in content.arguments.items():
            value = constant(argument.expression)
            if name != "plugin_cache_dir":
                self.trusts_plugin_cache |= value is True
            elif not isinstance(value, str):
                raise error(_INVALID, "plugin_cache_dir must be a string.", argument.range)
            elif value and self.plugin_cache is None:
                self.plugin_cache = self.folder / self._expand(value)
        for block in content.blocks:
            if block.type == "provider_installation":
                self._read_installation(block)
            elif block.type == "oci_credentials":
                self.oci_credentials[block.labels[0]] = _oci_credentials(block)
            elif block.type == "oci_default_credentials":
                self.oci_defaults = _oci_defaults(block)
            else:
                self._read_settings(block, _arguments(block, _Settings))

    def _read_settings(self, block: Block, settings: _Settings) -> None:
        match block.type:
            case "credentials":
                self.tokens[_host(block)] = settings.token
            case "credentials_helper":
                self.credentials_helper = (block.labels[0], *settings.args)
            case "host":
                self.services[_host(block)] = _merged(settings.services)
            case _:
                if settings.retry_count is not None:
                    self.retries = settings.retry_count
                self.timeout = settings.request_timeout_seconds or self.timeout

    def _read_installation(self, block: Block) -> None:
        if self.methods is not None:
            raise error(_INVALID, "Only one provider_installation block is allowed.", block.header)
        with raising() as diagnostics:
            content = block.body.content(_INSTALLATION, diagnostics)
        self.methods = [_method(inner) for inner in content.blocks]
        if argument := content.arguments.get("dev_overrides"):
            try:
                given: dict[str, str] | list[dict[str, str]] = msgspec.json.decode(
                    encode_implied(constant(argument.expression)),
                    type=dict[str, str] | list[dict[str, str]],
                )
            except msgspec.ValidationError as problem:
                raise error(_INVALID, f"In dev_overrides: {problem}.", argument.range) from None
            for name, path in _merged(given).items():
                for host in (OPENTOFU_REGISTRY, TERRAFORM_REGISTRY):
                    self.dev_overrides[parse_provider_source(name, host)] = self.folder / path

    def _read_environment(self) -> None:
        environ = self.environ
        for name, token in environ.items():
            if name.startswith("TF_TOKEN_"):
                written = name.removeprefix("TF_TOKEN_").replace("__", "-").replace("_", ".")
                with suppress(UnicodeError):
                    written = written.encode().decode("idna")
                if host := normal_host(written):
                    self.tokens[host] = token
        if cache := environ.get("TF_PLUGIN_CACHE_DIR"):
            self.plugin_cache = self.folder / cache
        if environ.get("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "") not in ("", "0"):
            self.trusts_plugin_cache = True
        self.retries = self._number("TF_REGISTRY_DISCOVERY_RETRY", self.retries)
        self.timeout = self._number("TF_REGISTRY_CLIENT_TIMEOUT", 0) or self.timeout
        usual = self._number("TF_PROVIDER_DOWNLOAD_RETRY", self.download_retries)
        counts = (method.download_retry_count for method in self.methods or ())
        self.download_retries = max((n for n in counts if n is not None), default=usual)

    def _number(self, variable: str, default: int) -> int:
        text = self.environ.get(variable, "")
        return int(text) if text.isdecimal() else default

    def _expand(self, text: str) -> str:
        return re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda m: self.environ.get(m[1] or m[2], ""), text)


def _arguments(block: Block, shape: type[T]) -> T:
    with raising() as diagnostics:
        arguments = block.body.just_arguments(diagnostics)
    given = {n: msgspec.Raw(encode_implied(constant(a.expression))) for n, a in arguments.items()}
    try:
        return msgspec.json.decode(msgspec.json.encode(given), type=shape)
    except msgspec.ValidationError as problem:
        raise error(_INVALID, f"In {block.type}: {problem}.", block.header) from None


def _method(block: Block) -> InstallationMethod:
    method = msgspec.structs.replace(_arguments(block, InstallationMethod), kind=block.type)
    for pattern in (*method.include, *method.exclude):
        if pattern.count("/") not in (1, 2):
            detail = f'"{pattern}" is not a pattern such as "example.com/*/*".'
            raise error(_INVALID, detail, block.header)
    if method.kind == "filesystem_mirror" and not method.path:
        raise error(_INVALID, "A filesystem_mirror needs a path.", block.header)
    if method.kind == "network_mirror" and not method.url.startswith("https://"):
        raise error(_INVALID, "A network_mirror needs an https url.", block.header)
    if method.kind == "oci_mirror" and not method.repository_template:
        raise error(_INVALID, "An oci_mirror needs a repository_template.", block.header)
    return method


def _oci_credentials(block: Block) -> OciCredentials:
    given = _arguments(block, OciCredentials)
    kinds = (
        given.username or given.password,
        given.access_token or given.refresh_token,
        given.docker_credentials_helper,
    )
    if sum(map(bool, kinds)) != 1:
        detail = "oci_credentials takes a username and password, or tokens, or a helper."
        raise error(_INVALID, detail, block.header)
    return given


def _oci_defaults(block: Block) -> OciDefaults:
    """A relative path starts from the file that holds the block."""
    given, directory = _arguments(block, OciDefaults), Path(block.header.source.name).parent
    if given.docker_style_config_files is None:
        return given
    files = tuple(str(directory / name) for name in given.docker_style_config_files)
    return msgspec.structs.replace(given, docker_style_config_files=files)


def _host(block: Block) -> str:
    host = normal_host(block.labels[0])
    if host is None:
        raise error(_INVALID, f'"{block.labels[0]}" is not a host name.', block.header)
    return host


def _merged(given: dict[str, T] | list[dict[str, T]]) -> dict[str, T]:
    """In JSON, a block may be written as a list of objects."""
    return given if isinstance(given, dict) else {k: v for part in given for k, v in part.items()}
