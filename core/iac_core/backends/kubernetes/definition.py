"""This module defines the kubernetes backend's arguments, and which state they name."""

from pathlib import Path

from iac_core.backends.arguments import arguments
from iac_core.backends.identity import StateIdentity
from iac_core.backends.kubernetes.kubeconfig import chosen_context
from iac_core.backends.kubernetes.names import SecretNames
from iac_core.backends.protocol import BackendType, Storage
from iac_core.config.options import Options
from iac_core.extras import needing_extra
from iac_core.values.types import BOOL, STRING, list_of, map_of


class _Kubernetes:
    arguments = arguments(
        {
            STRING: """
                client_certificate client_key cluster_ca_certificate config_context
                config_context_auth_info config_context_cluster config_path host namespace password
                secret_suffix token username
            """,
            BOOL: "in_cluster_config insecure load_config_file",
            list_of(STRING): "config_paths",
            map_of(STRING): "labels",
        },
        exec=list_of(
            arguments(
                {STRING: "api_version command", list_of(STRING): "args", map_of(STRING): "env"}
            )
        ),
    )
    locating = frozenset(
        {"secret_suffix", "namespace", "host", "in_cluster_config"}
        | {"config_path", "config_paths", "config_context", "config_context_cluster"}
    )

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        secret = SecretNames(options).description(workspace)
        return StateIdentity(f"{secret} at {chosen_context(options, folder).location}", key=secret)

    def connect(self, options: Options, folder: Path) -> Storage:
        with needing_extra("kubernetes", "The kubernetes backend"):
            from iac_core.backends.kubernetes.storage import KubernetesStorage

        return KubernetesStorage(options, folder)


BACKEND_TYPE: BackendType = _Kubernetes()
