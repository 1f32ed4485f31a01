"""`query` and `discover` list the objects that exist, and write the code that imports them."""

from collections.abc import Iterator

from iac_core.api import (
    PATIENCE,
    DiscoverRequest,
    Found,
    ImportDraft,
    ListResult,
    Mask,
    Queried,
    duration_seconds,
    write_new,
)
from iac_core.values.json_codec import to_plain
from iac_core.values.marks import marked_paths
from iac_core.values.model import NULL, Marked, Null, Value
from iac_core.values.paths import path_text
from iac_core.values.rebuild import map_parts
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError
from iac_tui.cli.output.json_printer import JsonPrinter
from iac_tui.present.listing import discovered_lines, draft_lines, list_lines
from iac_tui.present.text.lines import Role, counted


@with_engine
def query(run: CommandRun) -> int:
    run.use_json_stream_if_asked()
    file, printer = run.arguments.text("generate-config-out"), run.printer
    result = run.wait(run.root.find.query(file))
    if isinstance(printer, JsonPrinter):
        for type, message, fields in _messages(result, run.mask):
            printer.message(type, message, fields)
    else:
        printer.lines(line for each in result.lists for line in list_lines(each, run.mask))
        if empty := ", ".join(each.address for each in result.lists if not each.objects):
            printer.say(f"Warning: list block(s) [{empty}] returned 0 results.", Role.WARNING)
    printer.diagnostics(result.diagnostics)
    if result.draft:
        _write(run, file, result.draft)
    return int(any(each.is_error for each in result.diagnostics))


@with_engine
def discover(run: CommandRun) -> int:
    """Fails only if nothing that was asked for could be listed."""
    arguments, printer = run.arguments, run.printer
    file = arguments.text("generate-config-out")
    request = DiscoverRequest(tuple(arguments.operands), file, _patience(arguments.text("timeout")))
    result = run.wait(run.root.find.discover(request))
    printer.lines(discovered_lines(result, run.mask))
    if result.draft:
        _write(run, file, result.draft)
    printer.diagnostics(result.diagnostics)
    saw_any = result.objects or result.managed or any(not each.problem for each in result.types)
    return 0 if saw_any else 1


def _patience(text: str) -> float:
    if seconds := duration_seconds(text) if text else PATIENCE:
        return seconds
    raise UsageError("-timeout must be a duration with its unit, such as 30s or 2m.")


def _write(run: CommandRun, file: str, draft: ImportDraft) -> None:
    if draft.adopted:
        write_new(run.root.settings.folder, file, draft.text)
        run.printer.say(f"Wrote {counted(len(draft.adopted), 'import')} to {file}.", Role.SUCCESS)
    else:
        run.printer.say(f"There is nothing to import, so {file} was not written.")
    run.printer.lines(draft_lines(draft, run.mask))


def _messages(result: Queried, mask: Mask) -> Iterator[tuple[str, str, dict[str, object]]]:
    """Yields the type, the text and the fields of each message, as Terraform words them."""
    drafted = {each.found: each for each in result.draft.adopted} if result.draft else {}
    for each in result.lists:
        common = {"address": each.address, "resource_type": each.type}
        yield "list_start", f"{each.address}: Starting query...", common | _config(each, mask)
        for found in each.objects:
            fields = common | _object(found, mask) | {"identity_version": each.identity_version}
            if code := drafted.get(found):
                fields["resource_object"] = _public(code.value, mask)
                fields["config"] = code.resource.rstrip()
                fields["import_config"] = code.import_block.rstrip()
            yield "list_resource_found", f"{each.address}: Result found", fields
        yield (
            "list_complete",
            f"{each.address}: List complete",
            common | {"total": len(each.objects)},
        )


def _config(result: ListResult, mask: Mask) -> dict[str, object]:
    if isinstance(result.config, Null):
        return {}
    hidden = sorted(f".{path_text(path)}" for path in marked_paths(result.config))
    paths = {"sensitive_attribute_paths": hidden} if hidden else {}
    return {"input_config": _public(result.config, mask), **paths}


def _object(found: Found, mask: Mask) -> dict[str, object]:
    whole = {} if isinstance(found.value, Null) else {"resource_object": _public(found.value, mask)}
    name = mask.mask(found.display_name)
    return {"display_name": name, "identity": _public(found.identity, mask), **whole}


def _public(value: Value, mask: Mask) -> object:
    """A sensitive part is null, and a secret that recurs in other text is masked."""

    def hidden(part: Value) -> Value:
        if isinstance(part, Marked):
            return NULL
        return mask.mask(part) if isinstance(part, str) else map_parts(part, hidden)

    return to_plain(hidden(value))
