"""The `demo` command copies an example to a new directory, applies it, and plans some edits."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from iac_core.diagnostics import DiagnosticError, error
from iac_core.plans.model import Plan
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RootEnding, RootResult
from iac_tui.cli.catalogue import COMMON, OPEN
from iac_tui.cli.commands.all_roots.app_or_plain import open_app
from iac_tui.cli.flags import Arguments, UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.roots_choice import roots_request
from iac_tui.cli.roots_run import RootsRun, with_roots
from iac_tui.demo.preparing import lay_applied, lay_edits
from iac_tui.present.text.lines import safe


def demo(invocation: Invocation) -> int:
    folder = _new_folder(invocation)
    # The user's own settings, such as a data folder or a workspace, are for their own projects.
    environ = {k: v for k, v in invocation.environ.items() if not k.startswith("TF_")}

    def within(*words: str) -> Invocation:
        arguments = Arguments((*OPEN.flags, *COMMON), ("-all", *words))
        return Invocation(arguments, str(folder), str(folder), environ, invocation.streams)

    lay_applied(folder)
    if failed := _apply_quietly(within("-var=pace=0")):
        return failed
    lay_edits(folder)
    plain = () if invocation.wants_app else ("-no-tui", "-generate-config-out=generated.tf")
    code = open_app(within(*plain))
    invocation.streams.write(f"\nThe demo is in {safe(str(folder))}\n")
    return code


def _new_folder(invocation: Invocation) -> Path:
    if not invocation.arguments.operands:
        return Path(tempfile.mkdtemp(prefix="iac-tui-demo-"), "shop")
    folder = Path(invocation.folder, invocation.arguments.operands[0])
    try:
        folder.mkdir(parents=True)
    except OSError as problem:
        raise UsageError(f"The demo needs a new directory. {folder}: {problem.strerror}.") from None
    return folder


@with_roots
def _apply_quietly(run: RootsRun) -> int:
    names = run.select()
    run.printer.hide_progress()
    _check(run.wait(run.roots.init(names)))
    plan = run.wait(run.roots.plan(roots_request(run.invocation, run.choice)))
    _check(plan.roots)
    _check(run.wait(run.roots.apply(plan)))
    for name in names:
        run.roots[name].history().forget_timings()
    return 0


def _check(results: Mapping[str, RootResult[object]]) -> None:
    for root in results.values():
        if root.ending is RootEnding.DONE:
            continue
        if isinstance(root.value, Plan | ApplyResult):
            raise DiagnosticError(*root.value.diagnostics)
        raise root.failure or error("The demo could not be set up", f"{root.name} did not finish.")
