"""The `demo` command copies an example to a new directory, applies it, and plans some edits."""

import tempfile
from pathlib import Path

from iac_core.diagnostics import DiagnosticError
from iac_tui.cli.catalogue import COMMON, OPEN
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.commands.app_or_plain import open_app
from iac_tui.cli.flags import Arguments, UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.demo.preparing import lay_applied, lay_edits
from iac_tui.present.text.lines import safe


def demo(invocation: Invocation) -> int:
    folder = _new_folder(invocation)
    # The user's own settings, such as a data folder or a workspace, are for their own projects.
    environ = {k: v for k, v in invocation.environ.items() if not k.startswith("TF_")}

    def within(*words: str) -> Invocation:
        arguments = Arguments((*OPEN.flags, *COMMON), words)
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
        raise UsageError(f"The demo needs a new folder. {folder}: {problem.strerror}.") from None
    return folder


@with_engine
def _apply_quietly(run: CommandRun) -> int:
    root = run.root
    run.printer.hide_progress()
    run.wait(root.init())
    plan = run.wait(root.plan())
    ending = plan if plan.errored else run.wait(root.apply(plan))
    if any(diagnostic.is_error for diagnostic in ending.diagnostics):
        raise DiagnosticError(*ending.diagnostics)
    root.history().forget_timings()
    return 0
