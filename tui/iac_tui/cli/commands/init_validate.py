"""The commands `init`, `get` and `validate` prepare and check a working directory."""

from collections.abc import Sequence

from msgspec import json

from iac_core.api import InitRequest
from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError
from iac_tui.cli.output.json_diagnostics import diagnostic_json
from iac_tui.present.text.lines import Role


def init_request(run: CommandRun) -> InitRequest:
    arguments = run.arguments
    if arguments.text("lockfile") not in ("", "readonly"):
        raise UsageError("The only mode for -lockfile is readonly.")
    migrates = arguments.on("migrate-state") or arguments.on("force-copy")
    if arguments.on("migrate-state") and arguments.on("reconfigure"):
        raise UsageError("-migrate-state and -reconfigure cannot go together.")
    return InitRequest(
        plugin_dirs=tuple(arguments.all("plugin-dir")),
        upgrade=arguments.on("upgrade"),
        readonly_lock=bool(arguments.text("lockfile")),
        get_modules=arguments.on("get"),
        backend=arguments.on("backend") and arguments.on("cloud"),
        backend_config=tuple(arguments.all("backend-config")),
        migrate_state=migrates,
        force_copy=arguments.on("force-copy"),
        reconfigure=arguments.on("reconfigure"),
        confirm=run.choose if run.invocation.may_ask else None,
    )


@with_engine
def init(run: CommandRun) -> int:
    options = init_request(run)
    run.use_json_stream_if_asked()
    if source := run.arguments.text("from-module"):
        run.wait(run.root.copy_module(source))
    run.printer.diagnostics(run.wait(run.root.init(options)))
    say_initialised(run)
    return 0


def say_initialised(run: CommandRun) -> None:
    # Scripts look for OpenTofu's words.
    run.printer.say("OpenTofu has been successfully initialized!", Role.SUCCESS)
    run.printer.say("Run `iac-tui` to see the plan.")


@with_engine
def get(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    options = InitRequest(upgrade=run.arguments.on("update"), backend=False, providers=False)
    run.printer.diagnostics(run.wait(run.root.init(options)))
    return 0


@with_engine
def validate(run: CommandRun) -> int:
    try:
        found = run.wait(run.root.validate())
    except DiagnosticError as failure:
        found = failure.diagnostics
    found = run.printer.reportable(found)
    document = validation_document(found)
    if not run.invocation.write_document(lambda: json.format(json.encode(document))):
        run.printer.diagnostics(found)
        if document["valid"]:
            say_valid(run, found)
    return int(not document["valid"])


def validation_document(found: Sequence[Diagnostic]) -> dict[str, object]:
    errors = sum(diagnostic.is_error for diagnostic in found)
    return {
        "format_version": "1.0",
        "valid": not errors,
        "error_count": errors,
        "warning_count": len(found) - errors,
        "diagnostics": [diagnostic_json(diagnostic) for diagnostic in found],
    }


def say_valid(run: CommandRun, warnings: Sequence[Diagnostic]) -> None:
    ending = ", but there were some validation warnings as shown above" if warnings else ""
    run.printer.say(f"Success! The configuration is valid{ending}.", Role.SUCCESS)
