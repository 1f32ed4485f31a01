"""The `version` command prints the release, the language level and the locked providers."""

from iac_core import LANGUAGE_VERSION, VERSION
from iac_core.api import PLATFORM, locked_versions
from iac_tui.cli.invocation import Invocation


def version(invocation: Invocation) -> int:
    providers = locked_versions(invocation.folder)
    if invocation.arguments.on("json"):
        import json

        document = {
            "terraform_version": LANGUAGE_VERSION,
            "iac_tui_version": VERSION,
            "platform": PLATFORM,
            "provider_selections": providers,
        }
        invocation.streams.write(json.dumps(document, indent=2) + "\n")
    else:
        invocation.streams.write(
            # Wrappers take the first word for the dialect, and the second for its version.
            f"OpenTofu v{LANGUAGE_VERSION} (iac-tui v{VERSION})\non {PLATFORM}\n"
            + "".join(f"+ provider {source} v{number}\n" for source, number in providers.items())
        )
    return 0
