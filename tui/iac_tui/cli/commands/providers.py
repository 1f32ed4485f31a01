"""The `providers` commands describe, lock and mirror the providers that a configuration needs."""

from iac_core import api
from iac_core.addresses.resources import path_prefix
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.present.text.lines import Role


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
    run.arguments.require_json()
    run.streams.write(run.fetch(run.root.documents.schemas_json()) + b"\n")
    return 0


@with_engine
def lock(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    arguments = run.arguments
    request = api.LockRequest(
        platforms=tuple(arguments.all("platform")),
        providers=tuple(arguments.operands),
        fs_mirror=arguments.text("fs-mirror"),
        net_mirror=arguments.text("net-mirror"),
        oci_mirror=arguments.text("oci-mirror"),
    )
    if run.fetch(run.root.lock_providers(request)):
        text = "Success! OpenTofu has updated the lock file."
    else:
        text = "Success! OpenTofu has validated the lock file and found no need for changes."
    run.printer.say(text, Role.SUCCESS)
    return 0


@with_engine
def mirror(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    arguments, directory = run.arguments, run.arguments.operands[0]
    request = api.MirrorRequest(
        directory, tuple(arguments.all("platform")), arguments.on("lock-file")
    )
    run.fetch(run.root.mirror_providers(request))
    run.printer.say(f"The mirror in {directory} is up to date.", Role.SUCCESS)
    return 0
