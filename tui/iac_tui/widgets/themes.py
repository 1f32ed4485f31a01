"""This module holds the app's own themes, and the theme variables that each role is drawn with."""

from dataclasses import replace

from textual.content import Content
from textual.theme import BUILTIN_THEMES, Theme

from iac_tui.present.text.lines import Line, Role

STYLES = {
    Role.PLAIN: "",
    Role.MUTED: "$text-muted",
    Role.HEADING: "bold",
    Role.ACCENT: "bold $text-primary",
    Role.CREATE: "$text-success",
    Role.UPDATE: "$text-warning",
    Role.DELETE: "$text-error",
    Role.REPLACE: "bold $text-accent",
    Role.READ: "$text-secondary",
    Role.STATE: "$text-primary",
    Role.ADDED_WORD: "bold underline $text-success on $success-muted",
    Role.REMOVED_WORD: "bold underline $text-error on $error-muted",
    Role.UNKNOWN: "italic $text-secondary",
    Role.SECRET: "italic $text-accent",
    Role.SUCCESS: "bold $text-success",
    Role.WARNING: "bold $text-warning",
    Role.ERROR: "bold $text-error",
    Role.PROTECTED: "bold reverse $protected",
}
ANSI_STYLES = STYLES | {
    Role.MUTED: "dim",
    Role.ADDED_WORD: "bold underline $text-success",
    Role.REMOVED_WORD: "bold underline $text-error",
}
"""These serve the terminal's own colours, or none, which have no grey and no shades."""

_ORANGE = {True: "#ff9640", False: "#c24e00"}
"""A protected root has this colour, in a dark theme and in a light one."""


def _theme(name: str, *, dark: bool, muted: str, border: str, **colours: str) -> Theme:
    meanings = "primary", "secondary", "accent", "success", "warning", "error"
    variables = {f"text-{meaning}": colours[meaning] for meaning in meanings}
    variables |= {"text-muted": muted, "border-blurred": border, "protected": _ORANGE[dark]}
    return Theme(
        name,
        dark=dark,
        variables=variables,
        text_alpha=1,
        ansi=False,
        luminosity_spread=0.15,
        **colours,
    )


DARK = _theme(
    "dark",
    dark=True,
    primary="#7aa7ff",
    secondary="#63cfd8",
    accent="#d59bf6",
    success="#7fd48b",
    warning="#e9c46f",
    error="#ff7d85",
    foreground="#d8dee9",
    background="#14171f",
    surface="#1b1f2a",
    panel="#232937",
    muted="#8791a5",
    border="#394154",
)
LIGHT = _theme(
    "light",
    dark=False,
    primary="#1d5bd0",
    secondary="#0a7480",
    accent="#8b36b8",
    success="#17752f",
    warning="#8d5f00",
    error="#c22533",
    foreground="#22272f",
    background="#fcfcfa",
    surface="#f3f4f4",
    panel="#e7eaee",
    muted="#636c7a",
    border="#c2c8d2",
)


def _fitted(theme: Theme) -> Theme:
    """Textual's themes all but hide a border without focus, and leave a title's grey white."""
    muted = "#a3a7ae" if theme.dark else "#62666d"
    if not theme.ansi:
        variables = {"border-blurred": "#808080 45%", "text-muted": muted}
        variables["protected"] = _ORANGE[theme.dark]
        return replace(theme, variables=theme.variables | variables)
    variables = {
        "border-blurred": "ansi_bright_black",
        "protected": "ansi_bright_yellow",
        "input-cursor-foreground": "ansi_black",
        "input-cursor-background": "ansi_white",
    }
    # As it comes, the dark one has a replacement as green as a creation.
    return replace(theme, accent="ansi_magenta", variables=theme.variables | variables)


THEMES = {DARK.name: DARK, LIGHT.name: LIGHT} | {
    name: _fitted(BUILTIN_THEMES[name]) for name in sorted(BUILTIN_THEMES)
}


def content(line: Line) -> Content:
    """Converts a line for Textual's own widgets, which would read a plain string as markup."""
    return Content.assemble(*((span.text, STYLES[span.role]) for span in line))
