"""These commands act on the row under the review's cursor."""

from textual.widget import Widget

from iac_core.addresses.resources import InstanceAddress, Mode
from iac_core.diagnostics import Range
from iac_core.plans.model import Action, Change, PlanMode
from iac_tui.present.plan.items import item_range, item_title
from iac_tui.present.plan.markdown import plan_markdown
from iac_tui.present.plan.plain import item_text
from iac_tui.present.plan.review import Review
from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Span, counted, plain
from iac_tui.screens.editor import edit, first_place
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.changes import ChangeList
from iac_tui.screens.plan.why import WhyPane
from iac_tui.session.names import free_name
from iac_tui.session.session import Session
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys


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
    def _review(self) -> Review:
        return self._changes.stage.review

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row = self._changes.row
        match action:
            case "hold":
                return self.workflow.may_plan and bool(self._selected())
            case "replace":
                normal = self.session.planner.choices.options.mode is PlanMode.NORMAL
                return (
                    self.workflow.may_plan and normal and any(map(is_replaceable, self._selected()))
                )
            case "rename":
                current = not self.workflow.busy and not self._changes.stage.problems
                return self.workflow.may_plan and current and bool(self._review.renames)
            case "edit":
                return self._place() is not None
            case "copy_address" | "copy_diff":
                return row is not None
        return True

    def action_hold(self) -> None:
        choices, selected = self.session.planner.choices, self._selected()
        held = {change.address for change in self._review.held}
        if going := [
            c for c in selected if c.address not in held and c.address not in choices.holds
        ]:
            self.session.planner.choose(choices.holding(going))
        elif any(change.address in choices.holds for change in selected):
            self.session.planner.choose(choices.releasing(selected))
        else:
            self.say("This is held back by another change. Put that one back first.", warning=True)

    def action_replace(self) -> None:
        addresses: list[InstanceAddress] = [
            change.address.instance for change in self._selected() if is_replaceable(change)
        ]
        self.session.planner.choose(self.session.planner.choices.toggling_replacement(addresses))

    def action_rename(self) -> None:
        from iac_tui.screens.plan.new_files import offer_moves

        self.run_worker(offer_moves(self, self._review))

    def action_edit(self) -> None:
        if place := self._place():
            edit(self, place)

    def action_copy_address(self) -> None:
        review, row = self._review, self._changes.row
        names = [review.name(change.address) for change in self._selected()]
        if row is not None and not names:
            names = [plain(item_title(review, item)) for item in row.items]
        self.app.copy_to_clipboard("\n".join(names))
        what = names[0] if len(names) == 1 else f"{len(names):,} addresses"
        self.say(f"Copied {plain(clip((Span(what),), 44))}")

    def action_copy_diff(self) -> None:
        items = self._changes.row.items if self._changes.row else ()
        self.app.copy_to_clipboard("\n".join(item_text(self._review, item) for item in items))
        self.say(f"Copied {counted(len(items), 'diff')}")

    def action_export(self) -> None:
        folder = self.session.root.settings.folder
        name = free_name(folder, "plan", ".md")
        try:
            with open(folder / name, "x", encoding="utf-8") as file:
                file.write(plan_markdown(self._review))
        except OSError as error:
            self.say(f"Cannot write {name}: {error.strerror}", warning=True)
        else:
            self.say(f"Wrote {name}")

    def _selected(self) -> tuple[Change, ...]:
        return self._changes.row.changes if self._changes.row else ()

    def _place(self) -> Range | None:
        if self._why.has_focus:
            return self._why.place
        row = self._changes.row
        own = item_range(row.item) if row and row.item is not None else None
        return first_place(self._changes.stage.problems) or own
