"""The commands `plan -all`, `apply -all` and `destroy -all` run here with plain output."""

from pathlib import Path
from shlex import quote

from msgspec.structs import replace

from iac_core.api import generated_text, write_generated
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_core.plans.rounds import replacements_left
from iac_tui.cli.commands.all_roots.planning import (
    NONE_SELECTED,
    apply_plan,
    first_request,
    make_plan,
    open_plan,
    print_plan,
)
from iac_tui.cli.commands.plan_apply import (
    ask_for_approval,
    check_can_approve,
    check_nothing_left,
    has_work,
    say_saved,
)
from iac_tui.cli.output.root_printers import RootJson
from iac_tui.cli.plan_options import check_saved_options, plan_options
from iac_tui.cli.roots_run import RootsRun, with_roots
from iac_tui.present.plan.many_roots import summed
from iac_tui.present.results import apply_name, result_title
from iac_tui.present.text.lines import Line, Role, Span, counted

_UNFINISHED = (RootEnding.FAILED, RootEnding.SKIPPED)


@with_roots
def plan_(run: RootsRun) -> int:
    run.use_json_stream_if_asked()
    plan = make_plan(run, first_request(run))
    plans = {name: root.value for name, root in plan.roots.items() if root.value}
    generated = {name: own for name, own in plans.items() if generated_text(own)}
    for name, own in generated.items():
        write_generated(run.choice.repository.roots[name].folder, own)
    if out := run.arguments.text("out"):
        run.wait(run.roots.save_plan(plan, Path(run.invocation.folder, out)))
    print_plan(run, plan)
    for name, own in generated.items():
        run.printer.say(
            f"\nWrote the imports' configuration to {own.generate_config_out} in {name}."
        )
    if plan.errored or _is_blocked(plan):
        return 1
    if out and not plan.is_empty:
        say_saved(run, out)
    return 2 if run.arguments.on("detailed-exitcode") and any(map(has_work, plans.values())) else 0


@with_roots
def destroy(run: RootsRun) -> int:
    return _plan_and_apply(run, PlanMode.DESTROY)


@with_roots
def apply(run: RootsRun) -> int:
    if not run.arguments.operands:
        return _plan_and_apply(run, PlanMode.NORMAL)
    run.use_json_stream_if_asked()
    saved = open_plan(run, run.arguments.operands[0])
    asked = plan_options(run.invocation)
    for name, own in saved.plans.items():
        check_saved_options(asked, own.options)
        if for_json := run.invocation.for_json:
            RootJson(for_json, run.mask).for_root(name, None).plan(replace(own, diagnostics=()))
    run.printer.where(saved.plans.values())
    rounds = _Rounds(run)
    rounds.apply(saved)
    return rounds.conclude()


def _plan_and_apply(run: RootsRun, mode: PlanMode) -> int:
    check_can_approve(run)
    run.use_json_stream_if_asked()
    request, rounds = first_request(run, mode), _Rounds(run)
    try:
        while request.roots and not (rounds.roots and run.interrupted):
            plan = make_plan(run, request)
            print_plan(run, plan)
            if plan.errored:
                rounds.give_up()
                return 1
            if _is_blocked(plan):
                rounds.print_endings()
                return 1
            if not run.arguments.on("auto-approve") and not plan.is_empty:
                ask_for_approval(run, _question(plan), plan.round, plan.plans.values())
            # The roots that no failure has reached go on to their next round.
            request = request.next_round(plan.holding(rounds.apply(plan)))
    except (DiagnosticError, KeyboardInterrupt):
        rounds.print_endings()
        raise
    return rounds.conclude()


def _is_blocked(plan: RepositoryPlan) -> bool:
    return any(each.is_blocked for each in plan.plans.values())


def _question(plan: RepositoryPlan) -> str:
    roots = counted(sum(not each.is_empty for each in plan.plans.values()), "root")
    if plan.mode is PlanMode.DESTROY:
        return f"Destroy all these resources, in {roots}?"
    is_only = plan.is_complete and plan.round == 1
    return f"Apply {'this plan' if is_only else f'round {plan.round}'} to {roots}?"


class _Rounds:
    """Applies each round, and remembers what has happened to each root in all of them."""

    def __init__(self, run: RootsRun) -> None:
        self._run = run
        self._mode = PlanMode.NORMAL
        self._applied: list[Plan] = []
        self._replacements: dict[str, list[str]] = {}
        self.roots: dict[str, RootResult[ApplyResult]] = {}

    def apply(self, plan: RepositoryPlan) -> set[str]:
        """Returns the roots that failed or were skipped."""
        run, plans = self._run, plan.plans
        if run.interrupted:
            raise KeyboardInterrupt
        results, self._mode = apply_plan(run, plan), plan.mode
        for name, root in results.items():
            if root.failure:
                run.printer_of(name).diagnostics(root.failure.diagnostics)
            elif root.value:
                run.printer_of(name).result(plans[name], root.value)
                self._applied.append(plans[name])
                due = replacements_left(plans[name], root.value.outcomes)
                self._replacements[name] = [f"{name}:{each}" for each in due]
            if root.ending is RootEnding.DONE and plans[name].deferred:
                root = replace(root, ending=RootEnding.LATER)
            self._note(root)
        return {name for name, root in results.items() if root.ending in _UNFINISHED}

    def _note(self, root: RootResult[ApplyResult]) -> None:
        earlier = self.roots[root.name].value if root.name in self.roots else None
        if earlier and root.value:
            outcomes = (*earlier.outcomes, *root.value.outcomes)
            earlier = replace(
                root.value, outcomes=outcomes, seconds=earlier.seconds + root.value.seconds
            )
        self.roots[root.name] = replace(root, value=earlier or root.value)

    def give_up(self) -> None:
        if self.roots:
            self.print_endings()
            said = "\nThe next round could not be planned. The earlier rounds stay applied."
            self._run.printer.say(said, Role.ERROR)

    def print_endings(self) -> None:
        if not self.roots:
            return
        printer = self._run.printer
        printer.endings(
            self.roots, {n: _story(r, r.value) for n, r in self.roots.items() if r.value}
        )
        if any(root.ending is RootEnding.LATER for root in self.roots.values()):
            due = (each for own in self._replacements.values() for each in own)
            flags = " ".join(["-all", *(f"-replace={quote(each)}" for each in due)])
            printer.say(f"\nMore rounds remain. Plan again with {flags}", Role.WARNING)

    def conclude(self) -> int:
        run, whole = self._run, summed(self._mode, self._applied)
        if not self.roots:
            run.printer.say(NONE_SELECTED)
            return 0
        self.print_endings()
        name = apply_name(self._mode)
        if count := sum(root.ending in _UNFINISHED for root in self.roots.values()):
            verdict = "STOPPED" if run.interrupted else "FAILED"
            of_all = f"{count:,} of {counted(len(self.roots), 'root')}"
            run.printer.say(f"\n{name} {verdict}: {of_all} did not finish.", Role.ERROR)
            return 1
        if run.interrupted and any(r.ending is RootEnding.LATER for r in self.roots.values()):
            run.printer.say(f"\n{name} STOPPED before its last round.", Role.ERROR)
            return 1
        run.printer.applied(whole)
        check_nothing_left(run, whole)
        return 0


def _story(root: RootResult[ApplyResult], result: ApplyResult) -> Line:
    """Says what was done. Only the total may say "Apply complete", which scripts look for."""
    _, *counts = result_title(result)
    if result.stopped:
        verdict = Span("STOPPED", Role.ERROR)
    elif root.ending is RootEnding.DONE:
        verdict = Span("Done", Role.SUCCESS)
    elif root.ending is RootEnding.FAILED:
        verdict = Span("FAILED", Role.ERROR)
    else:
        verdict = Span("Partly done", Role.WARNING)
    return verdict, *counts
