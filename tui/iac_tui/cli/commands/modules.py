"""The `modules` command lists the module calls, with the versions that are installed."""

from msgspec import json

from iac_core.addresses.resources import path_prefix
from iac_tui.cli.command_run import CommandRun, with_engine


@with_engine
def modules(run: CommandRun) -> int:
    calls = run.fetch(run.root.modules())
    # As in Terraform, the key is the call's own name, without those of its callers.
    entries = [{"key": c.path[-1], "source": c.source, "version": c.version} for c in calls]
    document = {"format_version": "1.0", "modules": entries}
    if not run.invocation.write_document(lambda: json.encode(document)):
        lines = [f"{path_prefix(c.path)[:-1]}  {c.source} {c.version}".rstrip() for c in calls]
        run.printer.say("\n".join(lines) or "The configuration calls no modules.")
    return 0
