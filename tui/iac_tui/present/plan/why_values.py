"""Under each step of an explanation stand its expression, and its value before and after."""

import re

from iac_core.api import Explanation, Mask, StepValues
from iac_core.plans.value_keys import is_known, is_same
from iac_core.values.model import Unknown, Value
from iac_tui.present.diff.labels import UNKNOWN, short, written
from iac_tui.present.diff.redaction import MASKED, Redaction
from iac_tui.present.diff.rows import Edit
from iac_tui.present.diff.view import View
from iac_tui.present.diff.whole import named_diff
from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, Role, Span, indented, plain
from iac_tui.present.text.wrapping import wrap

_INDENT = "      "
_LONGEST = 200
_MOST_DIFF_LINES = 8
_PLAIN_WIDTH = 100
_COMMENT_LINE = re.compile(r"^\s*(#|//).*", re.MULTILINE)
_ARROW = Span(" → ", Role.MUTED)
_NOT_RECORDED = Span("(not recorded)", Role.MUTED)


class StepText:
    def __init__(self, explanation: Explanation, secrets: Mask, width: int) -> None:
        links = {link for trail in explanation.trails for link in trail}
        steps = [link.values for link in links if link.values]
        own = [secret for each in steps for secret in each.secrets]
        self._redaction = Redaction(secrets, own)
        self._width = max(width - len(_INDENT), 10) if width else 0

    def lines(self, step: StepValues) -> list[Line]:
        lines: list[Line] = []
        sides = ("was ", step.earlier_expression, step.before), ("= ", step.expression, step.after)
        for lead_in, expression, value in sides:
            text = self._one_line(expression)
            # The value of a literal says all that its expression does.
            if text and text != (value is not None and plain(self._whole(Edit.SAME, value))):
                lines.append((Span(lead_in, Role.MUTED), *clip((Span(text),), _LONGEST)))
        lines += self._values(step.before, step.after)
        return indented(
            [row for line in lines for row in wrap(line, self._width, indent=2)], _INDENT
        )

    def _one_line(self, expression: str) -> str:
        masked = self._redaction.mask(expression)
        return re.sub(r"\s*\n\s*", " ", _COMMENT_LINE.sub("", masked))

    def _values(self, before: Value | None, after: Value | None) -> list[Line]:
        if after is None:
            return []
        if self._redaction.hides(after) and is_known(after):
            return [(MASKED,)]
        if before is None or not is_known(before):
            return [(_NOT_RECORDED, _ARROW, *self._whole(Edit.ADDED, after))]
        if is_same(before, after):
            return [(*self._whole(Edit.SAME, after), Span(" as before", Role.MUTED))]
        if isinstance(after, Unknown):
            return [(*clip(self._whole(Edit.REMOVED, before), _LONGEST // 4), _ARROW, UNKNOWN)]
        old = short(self._redaction, Edit.REMOVED, before)
        new = short(self._redaction, Edit.ADDED, after)
        if old and new:
            return [(*old, _ARROW, *new)]
        view = View(width=self._width or _PLAIN_WIDTH)
        diff = [each.line for each in named_diff("value", before, after, self._redaction, view)]
        if (more := len(diff) - _MOST_DIFF_LINES) > 1:
            return [*diff[:_MOST_DIFF_LINES], (Span(f"… {more:,} more lines", Role.MUTED),)]
        return diff

    def _whole(self, edit: Edit, value: Value) -> Line:
        """Stops writing a large value once there is enough of it."""
        spans, length = [], 0
        for span in written(self._redaction, edit, value):
            spans.append(span)
            if (length := length + len(span.text)) > _LONGEST:
                break
        return clip(tuple(spans), _LONGEST)
