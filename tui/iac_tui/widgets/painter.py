"""The painter turns lines into strips, in the colours of the theme."""

import re
from collections.abc import Mapping

from rich.segment import Segment
from rich.style import Style
from textual.markup import parse_style
from textual.strip import Strip
from textual.style import Style as TextualStyle
from textual.widget import Widget

from iac_tui.present.text.lines import Line, Role
from iac_tui.widgets.themes import ANSI_STYLES, STYLES


def _parsed(style: str, variables: Mapping[str, str]) -> TextualStyle:
    """Textual would tokenise all of a theme's variables for each style, which takes 1 ms."""
    return parse_style(re.sub(r"\$([\w-]+)", lambda name: variables[name[1]], style))


class Painter:
    """A painter serves one widget until its styles change. `backdrop` lies under every role."""

    def __init__(self, widget: Widget, backdrop: str = "") -> None:
        variables = widget.app.theme_variables
        base = widget.visual_style + _parsed(backdrop, variables)
        styles = ANSI_STYLES if widget.app.native_ansi_color else STYLES
        self._styles: dict[Role, Style] = {
            role: (base + _parsed(style, variables)).rich_style for role, style in styles.items()
        }
        if base.reverse:
            # Each colour or shade would become a patch of background.
            even = Style(dim=False)
            self._styles = {role: s.without_color + even for role, s in self._styles.items()}

    def strip(self, line: Line, width: int) -> Strip:
        segments = [Segment(span.text, self._styles[span.role]) for span in line]
        return Strip(segments).adjust_cell_length(width, self._styles[Role.PLAIN])
