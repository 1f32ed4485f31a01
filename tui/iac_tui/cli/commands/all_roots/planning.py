"""This module makes, opens, prints and applies the plan of several roots."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from iac_core.api import MissingVariables, RootsPlanRequest
from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import PlanMode
from iac_core.plans.policy import BLOCKED
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RepositoryPlan, RootResult
from iac_tui.cli.roots_choice import check_not_choosing, choose_roots, roots_request
from iac_tui.cli.roots_run import RootsRun
from iac_tui.present.plan.many_roots import root_counts

NONE_SELECTED = "No root is selected, so there is nothing to do."


def first_request(run: RootsRun, mode: PlanMode = PlanMode.NORMAL) -> RootsPlanRequest:
    if run.select():
        run.printer.diagnostics(run.choice.repository.warnings)
    return roots_request(run.invocation, run.choice, mode)


def make_plan(run: RootsRun, request: RootsPlanRequest) -> RepositoryPlan:
    """Asks once for each variable that any root lacks, where there is someone to ask."""
    while True:
        plan = run.wait(run.roots.plan(request))
        failures = (root.failure for root in plan.roots.values())
        lacking = {
            v.name: v for f in failures if isinstance(f, MissingVariables) for v in f.variables
        }
        earlier = run.roots.settings.answers
        if (
            not lacking
            or run.interrupted
            or not (answers := run.answers(lacking.values(), earlier))
        ):
            return plan
        # An answer may say which state a root reads.
        run.open(choose_roots(run.invocation, answers))
        request = replace(request, earlier=plan)


def apply_plan(run: RootsRun, plan: RepositoryPlan) -> dict[str, RootResult[ApplyResult]]:
    """A saved plan holds no ephemeral variables, so they are asked for before any root starts."""
    while True:
        try:
            return run.wait(run.roots.apply(plan))
        except MissingVariables as missing:
            if not (answers := run.answers(missing.variables, run.roots.settings.answers)):
                raise
            run.open(choose_roots(run.invocation, answers))


def open_plan(run: RootsRun, name: str) -> RepositoryPlan:
    check_not_choosing(run.invocation)
    run.open(choose_roots(run.invocation))
    return run.wait(run.roots.open_plan(Path(run.invocation.folder, name)))


def print_plan(run: RootsRun, plan: RepositoryPlan) -> None:
    found: dict[str, Sequence[Diagnostic]] = {}
    for name, root in plan.roots.items():
        if root.failure:
            found[name] = root.failure.diagnostics
        elif root.value and (name in plan.plans or root.value.errored):
            run.printer_of(name).plan(root.value)
            found[name] = [*root.value.diagnostics, *[BLOCKED] * root.value.is_blocked]
    run.print_diagnostics(found)
    if plan.roots:
        run.printer.endings(plan.roots, root_counts(plan))
    else:
        run.printer.say(NONE_SELECTED)
    run.printer.planned(plan)
