"""The commands `init -all` and `validate -all` prepare and check each root."""

import os
from collections.abc import Mapping

from msgspec import json
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.plans.roots import RootEnding, RootResult
from iac_tui.cli.commands.all_roots.planning import NONE_SELECTED
from iac_tui.cli.commands.init_validate import (
    init_request,
    say_initialised,
    say_valid,
    validation_document,
)
from iac_tui.cli.roots_run import RootsRun, with_roots

_Results = Mapping[str, RootResult[tuple[Diagnostic, ...]]]


@with_roots
def init(run: RootsRun) -> int:
    request, folder = init_request(run), run.invocation.folder
    run.use_json_stream_if_asked()
    request = replace(
        request,
        plugin_dirs=tuple(os.path.join(folder, each) for each in request.plugin_dirs),
        backend_config=tuple(
            each if "=" in each or not each else os.path.join(folder, each)
            for each in request.backend_config
        ),
    )
    results = run.wait(run.roots.init(names, request)) if (names := run.select()) else {}
    _print(run, results)
    if results and _are_done(results):
        say_initialised(run)
    return int(not _are_done(results))


@with_roots
def validate(run: RootsRun) -> int:
    results: _Results = {}
    common: tuple[Diagnostic, ...] = ()
    try:
        names = run.select()
        results = run.wait(run.roots.validate(names))
    except DiagnosticError as failure:
        common = run.printer.reportable(failure.diagnostics)
    found = {name: run.printer_of(name).reportable(_found(r)) for name, r in results.items()}
    everything = [*common, *(each for own in found.values() for each in own)]
    is_valid = _are_done(results) and not common

    def document() -> bytes:
        roots = {
            name: validation_document(own) | {"valid": results[name].ending is RootEnding.DONE}
            for name, own in found.items()
        }
        whole = validation_document(everything) | {"valid": is_valid, "roots": roots}
        return json.format(json.encode(whole))

    if run.invocation.write_document(document):
        return int(not is_valid)
    if common:
        raise DiagnosticError(*common)
    _print(run, results)
    if results and is_valid:
        say_valid(run, everything)
    return int(not is_valid)


def _found(root: RootResult[tuple[Diagnostic, ...]]) -> tuple[Diagnostic, ...]:
    return root.failure.diagnostics if root.failure else root.value or ()


def _are_done(results: _Results) -> bool:
    return all(root.ending is RootEnding.DONE for root in results.values())


def _print(run: RootsRun, results: _Results) -> None:
    run.print_diagnostics({name: _found(root) for name, root in results.items()})
    if results:
        run.printer.endings(results, {})
        run.printer.lines([()])
    else:
        run.printer.say(NONE_SELECTED)
