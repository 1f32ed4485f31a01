"""The summary lines of plain output are in OpenTofu's words, because pipelines read them."""

from collections.abc import Iterable

from msgspec import Struct

from iac_core.addresses.resources import Mode
from iac_core.plans.model import Action, Change, Plan, PlanMode
from iac_tui.present.plan.totals import Totals, sentence
from iac_tui.present.text.lines import Line, Role, Span

DRIFT_NOTE = "Note: Objects have changed outside of Terraform"
"""Atlantis looks for this line, in Terraform's words only."""

_NO_CHANGES = {
    PlanMode.NORMAL: "No changes. Your infrastructure matches the configuration.",
    PlanMode.DESTROY: "No changes. No objects need to be destroyed.",
    PlanMode.REFRESH_ONLY: "No changes. Your infrastructure still matches the configuration.",
}
_REFRESH_ONLY = "This is a refresh-only plan, so OpenTofu will not take any actions to undo these."
_OUTPUTS_ONLY = (
    "You can apply this plan to save these new output values to the OpenTofu state, without "
    "changing any real infrastructure."
)


class ChangeCounts(Struct, frozen=True, rename={"import_": "import"}, omit_defaults=True):
    """These are OpenTofu's counts, in which a replacement is both an addition and a removal."""

    import_: int
    add: int
    change: int
    remove: int
    forget: int
    action_invocation: int = 0

    @classmethod
    def of(cls, changes: Iterable[Change]) -> "ChangeCounts":
        counted = [each for each in changes if each.address.instance.resource.mode is not Mode.DATA]
        actions = [each.action for each in counted]
        return cls(
            sum(each.importing is not None for each in counted),
            sum(action is Action.CREATE or action.replaces for action in actions),
            actions.count(Action.UPDATE),
            sum(action.destroys for action in actions),
            sum(action.forgets for action in actions),
            actions.count(Action.INVOKE),
        )

    def text(self, operation: str) -> str:
        """Returns the summary line of a "plan", an "apply" or a "destroy"."""
        if operation == "destroy":
            return f"Destroy complete! Resources: {self.remove} destroyed."
        if operation == "apply":
            done = self._listed("imported", "added", "changed", "destroyed", "forgotten")
            return f"Apply complete! Resources: {done}.{self._actions('invoked')}"
        planned = self._listed("to import", "to add", "to change", "to destroy", "to forget")
        return f"Plan: {planned}.{self._actions('to invoke')}"

    def _actions(self, verb: str) -> str:
        return f" Actions: {self.action_invocation} {verb}." if self.action_invocation else ""

    def _listed(self, import_: str, add: str, change: str, remove: str, forget: str) -> str:
        parts = [f"{self.import_} {import_}"] if self.import_ else []
        parts += [f"{self.add} {add}", f"{self.change} {change}", f"{self.remove} {remove}"]
        return ", ".join([*parts, f"{self.forget} {forget}"] if self.forget else parts)


def summary_lines(plan: Plan, totals: Totals) -> list[Line]:
    """Returns the peers' summary and then our fuller counts. A failed plan has only the latter."""
    fuller = sentence(totals)
    if plan.errored:
        return [fuller]
    if any(c.action is not Action.NO_OP or c.moved_from or c.importing for c in plan.work):
        text = ChangeCounts.of(plan.work).text("plan")
    elif plan.deferred:
        text = "No current changes. This plan requires another plan to be applied first."
    elif totals.outputs:
        text = _OUTPUTS_ONLY
    elif totals.refresh_only and plan.drift:
        text = _REFRESH_ONLY
    else:
        return [(Span(_NO_CHANGES[plan.options.mode], Role.SUCCESS),)]
    _, *counts = fuller
    summary = (Span(text, Role.HEADING),)
    return [summary, (Span("In detail: ", Role.MUTED), *counts)] if counts else [summary]
