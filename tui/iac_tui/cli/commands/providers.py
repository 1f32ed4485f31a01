"""The `providers` commands describe the providers that a configuration needs."""

from iac_core.addresses.resources import path_prefix
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError


@with_engine
def providers(run: CommandRun) -> int:
    usage, lines = (
        run.fetch(run.root.providers()),
        ["Providers that the configuration needs:"],
    )
    for source, use in sorted(usage.configuration.items()):
        lines.append(f"  provider[{source}] {use.constraints}".rstrip())
        users = sorted(path_prefix(path)[:-1] or "the root module" for path in use.modules)
        lines += [f"    used in {user}" for user in users]
    for needer, sources in (
        ("only tests need", usage.only_tests),
        ("the state needs", usage.state),
    ):
        if sources:
            lines += [f"Providers that {needer}:", *(f"  provider[{s}]" for s in sorted(sources))]
    run.printer.say("\n".join(lines))
    return 0


@with_engine
def schemas(run: CommandRun) -> int:
    if not run.arguments.on("json"):
        raise UsageError("This command prints only JSON, and needs -json to say so.")
    run.streams.write(run.fetch(run.root.documents.schemas_json()) + b"\n")
    return 0
