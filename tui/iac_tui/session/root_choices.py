"""Root choices are what the user has decided about each root's next plan, round after round."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from iac_core.plans.model import PlanMode
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_tui.session.choices import Choices
from iac_tui.session.launch import Launch


class RootChoices:
    def __init__(self, launch: Launch) -> None:
        self._untouched = Choices(launch.options)
        given = launch.roots.options if launch.roots else {}
        self._own = {name: Choices(options) for name, options in given.items()}
        self.held: frozenset[str] = frozenset()
        """The user holds back these roots, and so those that follow them."""
        self.finished: frozenset[str] = frozenset()
        """An earlier round has completed these roots, so the next one leaves them out."""

    def __getitem__(self, root: str) -> Choices:
        return self._own.get(root, self._untouched)

    def __setitem__(self, root: str, choices: Choices) -> None:
        self._own[root] = choices

    @property
    def mode(self) -> PlanMode:
        return self._untouched.options.mode

    @property
    def round(self) -> int:
        return max((own.options.round for own in self._own.values()), default=1)

    def of(self, roots: Iterable[str]) -> dict[str, Choices]:
        """Gives the choices for those of the roots that the next plan covers."""
        return {name: self[name] for name in roots if name not in self.finished}

    def switch_mode(self, mode: PlanMode) -> None:
        if mode is not self.mode:
            self._untouched = self._untouched.in_mode(mode)
            self._own = {name: own.in_mode(mode) for name, own in self._own.items()}
            self.held = self.finished = frozenset()

    def revise(self) -> None:
        self._own = {name: own.revised() for name, own in self._own.items()}

    def note_apply(
        self, plan: RepositoryPlan, results: Mapping[str, RootResult[ApplyResult]]
    ) -> None:
        """Keeps what still stands. A root stays held back until a final round succeeds."""
        for name, own in plan.plans.items():
            if result := results[name].value:
                self[name] = self[name].after(own, result)
        if any(r.ending in (RootEnding.FAILED, RootEnding.SKIPPED) for r in results.values()):
            self.finished = frozenset()
        elif plan.is_complete:
            self.held = self.finished = frozenset()
            if any(own.options.invoke for own in plan.plans.values()):
                # The next plan must not offer to run the action a second time.
                self.switch_mode(PlanMode.NORMAL)
        else:
            self.finished |= {name for name, own in plan.plans.items() if not own.deferred}
            for name in (n for n, root in plan.roots.items() if root.ending is RootEnding.LATER):
                options = self[name].options
                waited = (*options.earlier_rounds, frozenset[str]())
                self[name] = replace(self[name], options=replace(options, earlier_rounds=waited))
