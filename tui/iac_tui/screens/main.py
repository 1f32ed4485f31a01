"""The main screen holds the header, the tabs and the footer."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.screen import Screen

from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.present.text.wrapping import line_width
from iac_tui.screens.console import ConsoleTab
from iac_tui.screens.dialogs.help import Help
from iac_tui.screens.dialogs.palette import choose_command, choose_theme
from iac_tui.screens.dialogs.stopping import Stopping
from iac_tui.screens.graph import GraphTab
from iac_tui.screens.header import header
from iac_tui.screens.history import HistoryTab
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.review import ReviewPane
from iac_tui.screens.plan.tab import PlanTab
from iac_tui.screens.roots import RootsTab
from iac_tui.screens.state.tab import StateTab
from iac_tui.screens.switching import choose_root, choose_variable_files, choose_workspace
from iac_tui.session import stages
from iac_tui.session.launch import ConsoleView
from iac_tui.session.session import Session
from iac_tui.widgets.bar import Bar, Part
from iac_tui.widgets.commands import COMMANDS, bindings
from iac_tui.widgets.footer import Footer
from iac_tui.widgets.keys import Keys

TABS: dict[str, type[Pane]] = {
    "roots_tab": RootsTab,
    "plan_tab": PlanTab,
    "graph_tab": GraphTab,
    "state_tab": StateTab,
    "console_tab": ConsoleTab,
    "history_tab": HistoryTab,
}
"""Each tab is listed by the command that shows it, which also gives its title and its key."""


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = None
    BINDINGS = bindings(
        *TABS,
        "root",
        "workspace",
        "variable_files",
        "next_pane",
        "palette",
        "theme",
        "stop",
        "leave",
        "help",
    )

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__()
        self._session = session
        self._workflow = session.workflow
        self._keys = keys
        self._header, self._tab_bar = Bar(id="header"), Bar(id="tabs")
        self._totals = Bar(id="totals")
        self._footer = Footer(keys)
        self._tabs = {command: tab(session, keys) for command, tab in TABS.items()}
        self.tab = self._tabs["console_tab" if session.launch.command == "console" else "plan_tab"]

    def compose(self) -> ComposeResult:
        yield from (self._header, self._totals, self._tab_bar, self.tab, self._footer)

    def on_mount(self) -> None:
        # Ages move on while nothing happens.
        self.set_interval(5, self.sync)

    def on_resize(self) -> None:
        self.sync()

    def sync(self) -> None:
        # The engine may still report while the widgets are being taken down.
        if not self.app.is_running or not self.is_attached:
            return
        self.tab.sync()
        self.tab.take_focus()
        top, status = (
            header(self._workflow, self._session.roots, self.size.width - 2),
            self.tab.status(),
        )
        self._header.show(top.left, top.right)
        self._totals.show((), top.below)
        self._totals.display = bool(top.below)
        tabs = [self._tab_part(name) for name in self._tabs if self.check_action("show", (name,))]
        room = self.size.width - 2 - sum(line_width(tab.line) for tab in tabs)
        both = *status, Span("  " if status and top.overflow else ""), *top.overflow
        self._tab_bar.show_parts(
            tabs, both if line_width(both) <= room else _shortened(status, room)
        )
        self._footer.sync()
        if isinstance(dialog := self.app.screen, Stopping) and not self._workflow.is_applying:
            dialog.finish(None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("workspace", "variable_files"):
            # Among several roots, these settle the order, so they come from iac-tui.toml.
            return self._workflow.may_plan and not self._session.roots.are_many
        if action == "root" or parameters == ("roots_tab",):
            return self._session.roots.are_many and (
                action != "root" or bool(self._session.root.name)
            )
        if action == "theme":
            return not self.app.no_color
        applying = self._workflow.is_applying
        return {"stop": applying, "leave": not applying}.get(action, True)

    async def action_show(self, command: str) -> None:
        await self._show(self._tabs[command], self._session.launch.console)

    @on(ReviewPane.ConsoleWanted)
    async def _console_wanted(self, event: ReviewPane.ConsoleWanted) -> None:
        await self._show(self._tabs["console_tab"], ConsoleView(event.module, is_planned=True))

    @on(GraphTab.DiffWanted)
    async def _diff_wanted(self, event: GraphTab.DiffWanted) -> None:
        await self.action_show("plan_tab")
        self.query_one(ReviewPane).show_diff(event.item)

    async def _show(self, tab: Pane, view: ConsoleView) -> None:
        """A tab is mounted when it is first shown."""
        if isinstance(tab, ConsoleTab):
            tab.view = view
        if tab.parent is None:
            await self.mount(tab, before=self._footer)
        self.tab.display = False
        self.tab, tab.display = tab, True
        if isinstance(tab, PlanTab | GraphTab) and self._workflow.has_not_begun:
            self._session.planner.plan()
        self.sync()

    def action_root(self) -> None:
        self.run_worker(choose_root(self.tab))

    def action_workspace(self) -> None:
        self.run_worker(choose_workspace(self.tab))

    def action_variable_files(self) -> None:
        self.run_worker(choose_variable_files(self.tab))

    def action_palette(self) -> None:
        self.run_worker(choose_command(self, self._keys))

    def action_theme(self) -> None:
        self.run_worker(choose_theme(self.tab))

    def action_help(self) -> None:
        self.app.push_screen(Help(self._keys))

    def action_leave(self) -> None:
        self.app.exit()

    def action_stop(self) -> None:
        if isinstance(stage := self._workflow.stage, stages.Applying):
            dialog = Stopping(again=stage.stops > 0)
            self.app.push_screen(dialog, lambda yes: self._session.applier.stop() if yes else None)

    def _tab_part(self, command: str) -> Part:
        key, title = self._keys.first(command), COMMANDS[command].title
        selected = self._tabs[command] is self.tab
        roles = (Role.ACCENT, Role.ACCENT) if selected else (Role.MUTED, Role.PLAIN)
        line = Span(f" {key} ", roles[0]), Span(f"{title} ", roles[1])
        return Part(line, partial(self.action_show, command), selected)


def _shortened(status: Line, width: int) -> Line:
    """The quiet parts at the end go first, and whole."""
    while status and status[-1].role is Role.MUTED and line_width(status) > width:
        status = status[:-1]
        while status and not status[-1].text.strip(" ·"):
            status = status[:-1]
    return clip(status, width)
