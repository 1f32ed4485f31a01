"""The screen as an SVG picture that needs no font or other file from elsewhere."""

import io

from rich.console import Console
from rich.terminal_theme import TerminalTheme

from iac_core.events import Phase
from iac_tui.session.progress import PhaseTime

_FRAME = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
text {{ font: {char_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}
{matrix}
</g>
</svg>
"""


def picture(app):
    """Textual's own export links to a font on the web."""
    width, height = app.size
    console = Console(
        width=width, height=height, file=io.StringIO(), force_terminal=True, record=True
    )
    console.print(
        app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    )
    base = app.main.visual_style
    colours = app.ansi_theme
    if base.background is not None and base.background.ansi is None:
        colours = TerminalTheme(base.background.rgb, base.foreground.rgb, [(0, 0, 0)] * 8)
    return console.export_svg(
        title="", theme=colours, code_format=_FRAME, font_aspect_ratio=0.602, unique_id="t"
    )


async def hold_still(user):
    """Fixes what would differ from one picture to the next."""
    await user.pilot.pause()
    await user.has_every_answer()
    phases = user.session.workflow.progress.phases
    phases.pop(Phase.INIT, None)
    if plan := phases.get(Phase.PLAN):
        phases[Phase.PLAN] = PhaseTime(0, 0.4, plan.failed)
    for field in user.app.screen.query("Input, TextArea"):
        field.cursor_blink = False
    user.app.main.sync()
    await user.pilot.pause()
