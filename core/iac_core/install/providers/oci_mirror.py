"""An `oci_mirror`, which keeps each provider in an OCI repository with a tag for each version."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from iac_core.addresses.providers import ProviderSource
from iac_core.config.versions import Version
from iac_core.diagnostics import DiagnosticError, Source, error
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.context import NO_NAMES, with_names
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.syntax.files import parse_template
from iac_core.install.cli_config import InstallationMethod
from iac_core.install.oci.repository import IMAGE, INDEX, OciRepository, Platform
from iac_core.install.platform import PLATFORM
from iac_core.install.providers.origins import ProviderPackage, parse_versions
from iac_core.install.registry_client import Registry

_PROVIDER = "application/vnd.opentofu.provider"
_TARGET = "application/vnd.opentofu.provider-target"
_NAMES = ("hostname", "namespace", "type")


class OciMirror:
    def __init__(self, address: str, registry: Registry, platform: str = PLATFORM) -> None:
        """Makes the mirror for one provider."""
        self._address = address
        self._platform = Platform(*platform.split("_"))
        self._repository = OciRepository(self._address, registry)

    def versions(self, source: ProviderSource) -> Sequence[Version]:
        # A tag cannot hold the "+" of a version's build metadata.
        return parse_versions(tag.replace("_", "+") for tag in self._repository.tags())

    def package(self, source: ProviderSource, version: Version) -> ProviderPackage | None:
        repository, here = self._repository, self._platform
        index = repository.manifest(str(version).replace("+", "_"), INDEX, _PROVIDER)
        images = [m for m in index.manifests if m.artifact_type == _TARGET and m.platform == here]
        if not images:
            return None
        if len(images) > 1:
            raise repository.invalid(f"has several packages of {version} for this platform")
        digest = repository.zip_layer(repository.manifest(images[0].digest, IMAGE, _TARGET))
        return ProviderPackage(partial(repository.download, digest))

    def __str__(self) -> str:
        return self._address


def configured_address(method: InstallationMethod, source: ProviderSource) -> str:
    template = parse_template(Source("repository_template", method.repository_template))
    used = {traversal.root for traversal in free_traversals(template)}
    patterns = [["", *pattern.split("/")][-3:] for pattern in method.include or ["*/*/*"]]
    for position, name in enumerate(_NAMES):
        if name not in used and any(pattern[position] == "*" for pattern in patterns):
            raise _invalid(f"must use ${{{name}}}, unless every include pattern fixes the {name}")
    names = _names(source)
    address = evaluate(template, with_names(NO_NAMES, names))
    if not isinstance(address, str):
        raise _invalid("must give a string")
    return address


def flag_address(template: str, source: ProviderSource) -> str:
    """Expands the URI template that `providers lock -oci-mirror` is given."""
    for name, value in _names(source).items():
        template = template.replace(f"{{{name}}}", quote(value, safe=""))
    if "{" in template or "}" in template:
        detail = "-oci-mirror may use only {hostname}, {namespace} and {type}."
        raise error("Invalid OCI mirror template", detail)
    return template


def _names(source: ProviderSource) -> dict[str, str]:
    return dict(zip(_NAMES, (source.host, source.namespace, source.type), strict=True))


def _invalid(rule: str) -> DiagnosticError:
    return error("Invalid CLI configuration", f"The repository_template of an oci_mirror {rule}.")
