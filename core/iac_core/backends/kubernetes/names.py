"""The kubernetes backend's settings give each workspace's Secret a name and labels."""

import re

from iac_core.config.options import Options

STATE_LABEL, SUFFIX_LABEL, WORKSPACE_LABEL = "tfstate", "tfstateSecretSuffix", "tfstateWorkspace"
_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"


class SecretNames:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.suffix = options.required("secret_suffix")
        self.namespace = options.text("namespace", "KUBE_NAMESPACE") or "default"
        if not re.fullmatch(_PART, self.namespace):
            raise options.invalid('"namespace" must be lower-case letters, digits and hyphens')

    def secret_of(self, workspace: str) -> str:
        name = f"tfstate-{workspace}-{self.suffix}"
        if not re.fullmatch(rf"{_PART}(\.{_PART})*", name):
            raise self._options.invalid(
                f'"{name}" cannot name a Secret. The workspace and "secret_suffix" may hold only '
                "lower-case letters, digits, hyphens and dots"
            )
        return name

    def labels_of(self, workspace: str) -> dict[str, str]:
        own = {STATE_LABEL: "true", SUFFIX_LABEL: self.suffix, WORKSPACE_LABEL: workspace}
        return own | {"app.kubernetes.io/managed-by": "terraform"} | self._options.mapping("labels")

    def description(self, workspace: str) -> str:
        return f"kubernetes://{self.namespace}/{self.secret_of(workspace)}"
