"""This module defines the http backend's arguments, and which state they name."""

import re
from hashlib import sha256
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

from iac_core.backends.arguments import arguments
from iac_core.backends.identity import StateIdentity, origin, server_url
from iac_core.backends.protocol import DEFAULT_WORKSPACE, BackendType, Storage
from iac_core.config.options import Options
from iac_core.values.types import BOOL, NUMBER, STRING, map_of

_CREDENTIAL = re.compile(r"(\w+_)?(token|password|secret|signature|api_?key)", re.IGNORECASE)


class _Http:
    arguments = arguments(
        {
            STRING: """
                address client_ca_certificate_pem client_certificate_pem client_private_key_pem
                lock_address lock_method password unlock_address unlock_method update_method
                username
            """,
            BOOL: "skip_cert_verification",
            NUMBER: "retry_max retry_wait_max retry_wait_min",
            map_of(STRING): "headers",
        }
    )
    locating = frozenset({"address"})

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        if workspace != DEFAULT_WORKSPACE:
            raise options.invalid('there is only the workspace "default"')
        url = server_url(options.required("address", "TF_HTTP_ADDRESS"), options, '"address"')
        path = "/".join(quote(unquote(part), safe=":@") for part in url.path.split("/")) or "/"
        pairs = parse_qsl(url.query, keep_blank_values=True)
        if query := sorted(pair for pair in pairs if not _CREDENTIAL.fullmatch(pair[0])):
            # A query can choose the state, but it can also hold a credential under any name.
            path += f"?{sha256(urlencode(query).encode()).hexdigest()[:16]}"
        return StateIdentity(origin(url) + path, key=f"http:{path}")

    def connect(self, options: Options, folder: Path) -> Storage:
        from iac_core.backends.http.storage import HttpStorage

        return HttpStorage(options)


BACKEND_TYPE: BackendType = _Http()
