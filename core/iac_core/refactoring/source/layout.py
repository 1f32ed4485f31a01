"""Adds and removes blocks, arguments and elements, in the layout that their neighbours have."""

import re
from collections.abc import Sequence

from iac_core.diagnostics import Range
from iac_core.hcl.nodes import Expression, JsonObject, ObjectConstructor, TupleConstructor, span
from iac_core.hcl.write.formatter import INDENT
from iac_core.refactoring.source.editor import Editor
from iac_core.refactoring.source.outline import Section

_REST_OF_LINE = re.compile(
    r"[ \t]*(,?)[ \t]*(?:/\*[^\n]*?\*/[ \t]*)*(?:(?:#|//)[^\r\n]*)?(?=\r?\n|\Z)"
)
_LINE_END = re.compile(r"\r?\n")
_BLANK_LINE = re.compile(r"[ \t]*\r?\n")
_COMMA = re.compile(r"\s*,[ \t]*")

Constructor = TupleConstructor | ObjectConstructor


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def margin_of(range: Range) -> str:
    line = range.source.text[_line_start(range.source.text, range.start) : range.start + 1]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _own_lines(range: Range) -> Range | None:
    """Widens a range to whole lines, if it shares them with nothing but a comma and a comment."""
    text = range.source.text
    start, rest = _line_start(text, range.start), _REST_OF_LINE.match(text, range.end)
    if text[start : range.start].strip() or not rest:
        return None
    end = _LINE_END.match(text, rest.end())
    return Range(range.source, start, (end or rest).end())


def with_comments(range: Range) -> Range:
    """Widens a block or argument to its lines, with the comments that stand directly above it."""
    lines, text = _own_lines(range), range.source.text
    if lines is None:
        return range
    start = lines.start
    while start:
        above = _line_start(text, start - 1)
        line = text[above:start].strip()
        if line.endswith("*/") and not line.startswith(("#", "//")):
            opener = text.rfind("/*", 0, start)
            above = _line_start(text, opener)
            if text[above:opener].strip():
                break
        elif not line.startswith(("#", "//")):
            break
        start = above
    return Range(range.source, start, lines.end)


def remove_block(editor: Editor, file: Section, block: Section) -> None:
    if file.json and block.json:
        _remove_json(editor, file.json, block.json)
        return
    whole = with_comments(block.range)
    text, start, end = whole.source.text, whole.start, whole.end
    if blank := _BLANK_LINE.match(text, end):
        end = blank.end()
    elif end == len(text) and start and _BLANK_LINE.match(text, _line_start(text, start - 1)):
        start = _line_start(text, start - 1)
    editor.replace(Range(whole.source, start, end), "")


def _remove_json(editor: Editor, holder: Expression, node: Expression) -> None:
    """Removes the objects that would be left empty too, since a block needs its labels."""
    chain: list[tuple[Constructor, int]] = []
    while holder is not node:
        assert isinstance(holder, Constructor)
        values = [v for _, v in holder.items] if isinstance(holder, JsonObject) else holder.items
        for position, value in enumerate(values):
            assert isinstance(value, Expression)
            if value.range.start <= node.range.start < value.range.end:
                chain.append((holder, position))
                holder = value
                break
    owner, position = next((each for each in chain[::-1] if len(each[0].items) > 1), chain[0])
    change_items(editor, owner, [position], [])


def _item_ranges(node: Constructor) -> list[Range]:
    if isinstance(node, ObjectConstructor):
        return [span(key.range, value.range) for key, value in node.items]
    return [item.range for item in node.items]


def change_items(
    editor: Editor, node: Constructor, removed: Sequence[int], added: Sequence[str]
) -> None:
    """Takes items out of a list or object by their positions, and adds others at its end."""
    source, items = node.range.source, _item_ranges(node)
    is_json = source.name.endswith(".json")
    kept = [item for position, item in enumerate(items) if position not in removed]
    lines = [_own_lines(item) for item in items]
    if is_json or not items or not all(lines):
        for position in removed:
            if kept and items[position].start > kept[0].start:
                start, end = items[position - 1].end, items[position].end
            elif position + 1 < len(items):
                start, end = items[position].start, items[position + 1].start
            else:
                after = _COMMA.match(source.text, items[position].end)
                start, end = items[position].start, after.end() if after else items[position].end
            editor.replace(Range(source, start, end), "")
        gap = f",\n{margin_of(items[-1])}" if items and all(lines) else ", "
        text = gap.join(["", *added] if kept else added)
        if added and not items and isinstance(node, ObjectConstructor) and not is_json:
            text = f" {text} "
        if added:
            editor.insert(source, kept[-1].end if kept else node.range.start + 1, text)
        return
    for position in removed:
        editor.replace(lines[position] or items[position], "")
    if added and (last := lines[-1]):
        has_comma = bool(_COMMA.match(source.text, items[-1].end))
        comma = "," * (has_comma or isinstance(node, TupleConstructor))
        if comma and not has_comma and items[-1] in kept:
            editor.insert(source, items[-1].end, ",")
        margin = margin_of(items[-1])
        text = "".join(f"{margin}{_indented(each, margin)}{comma}\n" for each in added)
        editor.insert(source, last.end, text)


def _indented(text: str, margin: str) -> str:
    return re.sub(r"\n(?=.)", f"\n{margin}", text)


def add_to_block(editor: Editor, block: Section, text: str, *, apart: bool = False) -> None:
    """Adds an argument or a nested block at the end. A block of one line is opened up."""
    if isinstance(block.json, JsonObject):
        change_items(editor, block.json, [], [text])
        return
    source, closer = block.range.source, block.range.end - 1
    inner = [each.range for each in block.arguments.values()] + [s.range for s in block.sections]
    outer, start = margin_of(block.range), _line_start(source.text, closer)
    is_open = not source.text[start:closer].strip()
    margin = margin_of(inner[0]) if inner and is_open else outer + INDENT
    added = "\n" * (apart and bool(inner)) + margin + _indented(text, margin) + "\n"
    if is_open:
        editor.insert(source, start, added)
        return
    if inner:
        gap = len(source.text[: inner[0].start].rstrip(" \t"))
        editor.replace(Range(source, gap, inner[0].start), f"\n{margin}")
    gap = len(source.text[:closer].rstrip(" \t"))
    editor.replace(Range(source, gap, closer), f"\n{added}{outer}")
