"""These commands act on the row under the review's cursor."""

from typing import TYPE_CHECKING

from textual.widget import Widget

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.diagnostics import DiagnosticError, Range
from iac_core.plans.model import Action, Change, PlanMode
from iac_tui.present.plan.items import item_range, item_title
from iac_tui.present.plan.plain import item_text
from iac_tui.present.plan.repository_review import LONE, RepositoryReview
from iac_tui.present.plan.review import Item, Review
from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Span, counted, plain
from iac_tui.screens.editor import edit, first_place
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.changes import ChangeList
from iac_tui.screens.plan.why import WhyPane
from iac_tui.screens.switching import hold_root
from iac_tui.session.names import free_name
from iac_tui.session.session import Session
from iac_tui.session.stages import Refreshing
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys

if TYPE_CHECKING:
    from iac_core.api import Cause


def is_replaceable(change: Change) -> bool:
    managed = change.address.instance.resource.mode is Mode.MANAGED
    stays = change.action not in (Action.CREATE, Action.DELETE, Action.FORGET)
    return managed and stays and not change.address.deposed


class ChangeCommands(Pane):
    """Offers its commands wherever the focus is within the widget that it surrounds."""

    BINDINGS = bindings("hold", "replace", "rename", "edit", "copy_address", "copy_diff", "export")

    def __init__(
        self, session: Session, keys: Keys, inside: Widget, changes: ChangeList, why: WhyPane
    ) -> None:
        super().__init__(session, keys, inside)
        self._changes = changes
        self._why = why

    @property
    def _review(self) -> RepositoryReview:
        return self._changes.stage.review

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row, is_plan = self._changes.row, not isinstance(self.workflow.stage, Refreshing)
        match action:
            case "hold":
                return (
                    self.workflow.may_plan and row is not None and bool(row.root or self._to_hold())
                )
            case "replace":
                normal = self.session.planner.choices.mode is PlanMode.NORMAL
                return (
                    self.workflow.may_plan and normal and any(map(is_replaceable, self._selected()))
                )
            case "rename":
                current = not self.workflow.busy and not self._changes.stage.problems
                return self.workflow.may_plan and current and self._renaming() is not None
            case "edit":
                return self._place() is not None
            case "copy_address":
                return row is not None
            case "copy_diff":
                return row is not None and is_plan
            case "export":
                return is_plan
        return True

    def action_hold(self) -> None:
        row, choices, selected = self._changes.row, self.session.planner.choices, self._to_hold()
        if row and row.root:
            hold_root(self, row.root)
            return
        going = {
            name: [
                c
                for c in changes
                if not self._review.roots[name].is_held(c) and c.address not in choices[name].holds
            ]
            for name, changes in selected.items()
        }
        own = [
            n for n, some in selected.items() if any(c.address in choices[n].holds for c in some)
        ]
        if any(going.values()):
            self.session.planner.choose({n: choices[n].holding(c) for n, c in going.items() if c})
        elif own:
            self.session.planner.choose({n: choices[n].releasing(selected[n]) for n in own})
        else:
            cause = (
                "with its root" if any(map(self._review.is_held, selected)) else "by another change"
            )
            self.say(f"This is held back {cause}. Include that one first.", warning=True)

    def action_replace(self) -> None:
        choices = self.session.planner.choices
        toggled = {
            name: choices[name].toggling_replacement(
                change.address.instance for change in changes if is_replaceable(change)
            )
            for name, changes in self._by_root().items()
        }
        self.session.planner.choose(toggled)

    def action_rename(self) -> None:
        from iac_tui.screens.refactoring import write_moved

        if review := self._renaming():
            self.run_worker(write_moved(self, self.session.roots[review.root]))

    def action_edit(self) -> None:
        if place := self._place():
            edit(self, *place)

    def action_copy_address(self) -> None:
        row = self._changes.row
        items = (row.changes or row.items) if row else ()
        names = [
            self._named(item, plain(item_title(self._review.owner(item), item))) for item in items
        ]
        names = names or [row.title if row else ""]
        self.app.copy_to_clipboard("\n".join(names))
        what = names[0] if len(names) == 1 else f"{len(names):,} addresses"
        self.say(f"Copied {plain(clip((Span(what),), 44))}")

    def action_copy_diff(self) -> None:
        items = self._changes.row.items if self._changes.row else ()
        self.app.copy_to_clipboard(
            "\n".join(self._named(i, item_text(self._review.owner(i), i), "\n") for i in items)
        )
        self.say(f"Copied {counted(len(items), 'diff')}")

    def action_export(self) -> None:
        self.run_worker(self._export(self._review))

    async def _export(self, review: RepositoryReview) -> None:
        from iac_tui.present.markdown.document import review_markdown

        causes: dict[str, dict[ObjectAddress, Cause]] = {}
        try:
            for (root, address), cause in (await self.session.roots.causes(review.planned)).items():
                causes.setdefault(root, {})[address] = cause
            text = review_markdown(review, causes)
        except DiagnosticError as error:
            text = review_markdown(review, error.diagnostics[0].summary)
        folder = self.session.roots.here.settings.folder
        name = free_name(folder, "plan", ".md")
        try:
            with open(folder / name, "x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            self.say(f"Cannot write {name}: {error.strerror}", warning=True)
        else:
            self.say(f"Wrote {name}")

    def _selected(self) -> tuple[Change, ...]:
        return self._changes.row.changes if self._changes.row else ()

    def _by_root(self) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        for change in self._selected():
            found.setdefault(self._review.owner(change).root, []).append(change)
        return found

    def _to_hold(self) -> dict[str, list[Change]]:
        found = {
            name: list(filter(None, map(self._review.roots[name].to_hold, changes)))
            for name, changes in self._by_root().items()
        }
        return {name: changes for name, changes in found.items() if changes}

    def _named(self, item: Item, text: str, gap: str = "") -> str:
        root = self._review.owner(item).root
        return f"{root}:{gap}{text}" if root else text

    def _renaming(self) -> Review | None:
        """Gives the selected root's review if it has likely renames, or else the first that has."""
        reviews = self._review.going
        first = reviews.get(self.session.root.name)
        return next((r for r in (first, *reviews.values()) if r and r.renames), None)

    def _place(self) -> tuple[Range, str] | None:
        """Gives the place to edit, and the root that it is in."""
        if self._why.has_focus:
            return self._why.place
        if problem := first_place(self._changes.stage.problems):
            return problem, LONE
        item = self._changes.row.item if self._changes.row else None
        own = None if item is None else item_range(item)
        return (own, self._review.owner(item).root) if own and item is not None else None
