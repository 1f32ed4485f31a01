"""Lists all that a plan destroys. Short of room, it joins names, then counts the commonest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import key_text
from iac_core.plans.model import Change
from iac_tui.present.markdown.fitting import Part, fenced, fullest, size
from iac_tui.present.plan.review import Review
from iac_tui.present.text.lines import counted, safe


class _Doomed(Struct, frozen=True):
    root: str
    address: str
    type: str
    block: str
    stem: str
    """This is the address as far as the type."""
    name: str
    key: int | str
    """This is an index, or else the text between the brackets."""
    note: str


def destroyed_part(reviews: Iterable[Review]) -> Part:
    doomed = [_doomed(r, change) for r in reviews for change in r.changes if change.action.destroys]
    doomed.sort(key=lambda each: bool(each.note))
    title = f"#### Destroyed ({len(doomed):,})\n\n"

    def text_of(lines: Iterable[str]) -> str:
        return title + fenced((f"- {safe(line)}" for line in lines), "diff")

    def counting(group: Callable[[_Doomed], str], least: int, room: int) -> str | None:
        sizes = Counter(map(group, doomed))
        groups = [name for name, count in sizes.most_common()[::-1] if count >= least]

        def keeping(count: int) -> str:
            folded = set(groups[count:])
            totals = Counter((group(d), d.note) for d in doomed if group(d) in folded)
            counts = (f"{name}  {counted(n, 'object')}{note}" for (name, note), n in totals.items())
            return text_of([*_joined([d for d in doomed if group(d) not in folded]), *counts])

        return fullest(len(groups), keeping, room)

    def part(room: int) -> str:
        if not doomed:
            return ""
        if size(whole := text_of(f"{d.root}{d.address}{d.note}" for d in doomed)) <= room:
            return whole
        return (
            counting(lambda each: f"{each.root}{each.block}[*]", 2, room)
            or counting(lambda each: f"{each.root}{each.type}.*", 2, room)
            or counting(lambda each: f"{each.type}.*", 1, room)
            or text_of([f"{counted(len(doomed), 'object')}, of too many types to list"])
        )

    return part


def _doomed(review: Review, change: Change) -> _Doomed:
    instance, is_deposed = change.address.instance, bool(change.address.deposed)
    name, key = instance.resource.name, instance.key
    if not isinstance(key, int):
        key = key_text(key and review.secrets.mask(key))[1:-1]
    return _Doomed(
        f"{review.root}:" * bool(review.root),
        review.name(change.address),
        instance.resource.type,
        str(instance.config),
        review.name(replace(instance, key=None)).removesuffix(name),
        name,
        key,
        "  (replaced)" * change.action.replaces + "  (left by a replacement)" * is_deposed,
    )


def _joined(doomed: Sequence[_Doomed]) -> Iterator[str]:
    """Names every object, as in `type.{a, b[0..9], c["x", "y"]}`."""
    stems: dict[tuple[str, str], dict[str, list[int | str]]] = {}
    for each in doomed:
        blocks = stems.setdefault((each.root + each.stem, each.note), {})
        blocks.setdefault(each.name, []).append(each.key)
    for (stem, note), blocks in stems.items():
        names = [name + _keys(keys) for name, keys in blocks.items()]
        yield f"{stem}{names[0] if len(names) == 1 else '{' + ', '.join(names) + '}'}{note}"


def _keys(keys: Sequence[int | str]) -> str:
    numbers, texts = sorted({key for key in keys if isinstance(key, int)}), []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        texts.append(f"{run[0]}..{run[-1]}" if run[1:] else str(run[0]))
    texts += [key for key in keys if isinstance(key, str) and key]
    return f"[{', '.join(texts)}]" if texts else ""
