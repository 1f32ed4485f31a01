"""A pane is a tab, or a view within one."""

from textual.widget import Widget

from iac_tui.present.text.lines import Line, safe
from iac_tui.session.session import Session
from iac_tui.widgets.keys import Keys


class Pane(Widget):
    def __init__(self, session: Session, keys: Keys, *children: Widget) -> None:
        super().__init__(*children)
        self.session = session
        self.workflow = session.workflow
        self.keys = keys

    def sync(self) -> None:
        """Catches up with the session. It is called often, but only while the pane is shown."""

    def take_focus(self) -> None:
        """Commands are found from the focus outward, so a pane that is shown must hold it."""
        focused = self.screen.focused
        if focused is None or not focused.display or self not in focused.ancestors:
            self.screen.set_focus(self.query_one(".first"))

    def status(self) -> Line:
        """Gives a few words for the right of the tab bar."""
        return ()

    def say(self, text: str, *, warning: bool = False) -> None:
        message = safe(self.session.root.mask.mask(text))
        self.notify(message, severity="warning" if warning else "information", markup=False)
