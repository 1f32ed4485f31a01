"""`version`."""

import os

from iac_core import LANGUAGE_VERSION, VERSION
from iac_core.install.platform import PLATFORM
from iac_tui.cli.invocation import Invocation


def version(invocation: Invocation) -> int:
    providers = _locked(invocation.folder)
    if invocation.arguments.on("json"):
        import json

        document = {
            "terraform_version": LANGUAGE_VERSION,
            "iac_tui_version": VERSION,
            "platform": PLATFORM,
            "provider_selections": providers,
        }
        invocation.terminal.write(json.dumps(document, indent=2) + "\n")
    else:
        invocation.terminal.write(
            f"iac-tui v{VERSION}, for the language of OpenTofu v{LANGUAGE_VERSION}\non {PLATFORM}\n"
            + "".join(f"+ provider {source} v{number}\n" for source, number in providers.items())
        )
    return 0


def _locked(folder: str) -> dict[str, str]:
    """A lock file that cannot be read is for `init` to complain of."""
    if not os.path.exists(os.path.join(folder, ".terraform.lock.hcl")):
        return {}

    from pathlib import Path

    from iac_core.diagnostics import DiagnosticError
    from iac_core.install.providers.lock_file import LockFile

    try:
        providers = LockFile.read(Path(folder)).providers
    except DiagnosticError:
        return {}
    return {str(source): str(providers[source].version) for source in sorted(providers)}
