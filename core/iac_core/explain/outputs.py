"""Explains why an output of the root module changes."""

from iac_core.addresses.resources import ModuleAddress
from iac_core.explain.arguments import ArgumentCauses, left_behind
from iac_core.explain.baseline import Baseline
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import DefinitionIndex
from iac_core.explain.findings import NOTHING, ending
from iac_core.explain.likeliest_cause import words_of
from iac_core.explain.model import Cause, CauseKind
from iac_core.explain.routes import ValuePart
from iac_core.explain.search import Steps
from iac_core.plans.model import Action, OutputChange, Plan, PlanMode
from iac_core.plans.value_keys import is_equal, is_known


class Outputs:
    def __init__(
        self,
        plan: Plan,
        before_after: BeforeAfter,
        definitions: DefinitionIndex,
        baseline: Baseline,
        arguments: ArgumentCauses,
    ) -> None:
        self._changes = {f"output.{output.name}": output for output in plan.outputs}
        self.changed = [k for k, each in self._changes.items() if each.action is not Action.NO_OP]
        self._destroys = plan.options.mode is PlanMode.DESTROY
        self._root = before_after.module(ModuleAddress())
        self._definitions = definitions
        self._baseline = baseline
        self._arguments = arguments

    def whole(self, label: str) -> Steps:
        output, definition = self._changes.get(label), self._definitions.named((), label)
        if output is None:
            return NOTHING
        if cause := self._own_cause(output, label, is_declared=definition is not None):
            about = ValuePart(definition, self._root) if definition and self._root else None
            return ending(cause, label, output.range, about=about)
        if output.action is Action.NO_OP or definition is None or self._root is None:
            return NOTHING
        source, words = ValuePart(definition, self._root), words_of(output.after)
        found = yield from self._arguments.causes(
            source, label, "", words - words_of(output.before), not is_known(output.after)
        )
        return found if found.leads else left_behind(label, output.range)

    def _own_cause(self, output: OutputChange, label: str, *, is_declared: bool) -> Cause | None:
        """Returns a cause that lies in the output's block, whatever its value is made of."""
        if self._destroys:
            return Cause(CauseKind.REQUEST, "a destroy", "was asked for")
        if not is_declared:
            return Cause(CauseKind.EDIT, label, "was removed")
        if output.action is Action.CREATE and not self._baseline.knows(label):
            if self._baseline.exists:
                return Cause(CauseKind.EDIT, label, "is new")
            return Cause(CauseKind.UNAPPLIED, label, "is missing from the state")
        if output.sensitive != output.was_sensitive and is_equal(output.before, output.after):
            happening = "is now sensitive" if output.sensitive else "is no longer sensitive"
            return Cause(CauseKind.EDIT, label, happening)
        return None
