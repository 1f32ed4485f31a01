"""Seeded edits of a layout."""

from itertools import count

from tests.fuzzers.sequences.layout import Item, Layout, Link

_KEYS = (None, None, None, 0, 1, 2, 2, (), ("x",), ("x", "y"), ("y", "z"), True, False)
_HOWS = {
    "resource": (*("value", "force") * 2, "local", "depends_on", "trigger", "condition", "keys"),
    "data": ("value", "local", "depends_on", "condition"),
    "module": ("value", "value", "depends_on", "keys"),
    "output": ("value", "value", "local", "condition", "depends_on"),
    "check": ("condition", "condition", "value"),
}


class Editor:
    def __init__(self, random, kinds, traits, *, forgets):
        """`kinds` and `traits` are drawn from evenly, so repeat those that should be common."""
        self.root = Layout()
        self._random = random
        self._kinds = kinds
        self._traits = traits
        self._forgets = forgets
        self._numbers = count()
        for _ in range(random.randint(3, 6)):
            self._add((), self.root)

    def edit(self):
        edits = [self._remove, self._rename, self._rekey, self._rewire, self._reorder]
        edits += [self._sink, self._lift]
        edits += [self._flip, self._change, self._force] * 2
        path, layout = self._random.choice([((), self.root), *self.root.everywhere()])
        if layout.items and self._random.random() < 0.85:
            self._random.choice(edits)(layout, self._random.choice(layout.items))
        else:
            self._add(path, layout)
        layout.mend()

    def _add(self, path, layout):
        random = self._random
        kind = random.choice([k for k in self._kinds if k != "module" or len(path) < 2])
        item = Item(name=f"{kind[0]}{next(self._numbers)}", kind=kind)
        item.traits = {trait for trait in self._traits if random.random() < 0.15}
        if kind in ("resource", "data", "module"):
            item.keys = random.choice(_KEYS)
        if kind == "module":
            item.body = Layout()
            for _ in range(random.randint(1, 4)):
                self._add((*path, item), item.body)
        layout.items.append(item)
        self._rewire(layout, item)

    def _remove(self, layout, item):
        layout.items.remove(item)
        if self._forgets and item.kind in ("resource", "module") and self._random.random() < 0.3:
            layout.removed.append((item.kind, item.name, self._random.random() < 0.4))

    def _rename(self, layout, item):
        old, item.name = item.name, f"{item.kind[0]}{next(self._numbers)}"
        for link in (link for other in layout.items for link in other.links):
            link.target = item.name if link.target == old else link.target
        if item.kind in ("resource", "module") and self._random.random() < 0.7:
            layout.moved.append((item.kind, old, item.name))

    def _rekey(self, layout, item):
        if item.kind in ("output", "check"):
            return
        layout.moved = [move for move in layout.moved if move[1].split("[")[0] != item.name]
        before, item.keys = item.suffixes, self._random.choice(_KEYS)
        gone = [suffix for suffix in before if suffix and suffix not in item.suffixes]
        new = [suffix for suffix in item.suffixes if suffix not in before]
        if gone and new and item.kind != "data" and self._random.random() < 0.5:
            layout.moved.append((item.kind, item.name + gone[0], item.name + new[0]))

    def _rewire(self, layout, item):
        random = self._random
        earlier = layout.items[: layout.items.index(item)]
        targets = [other for other in earlier if other.kind not in ("output", "check")]
        item.links = [
            Link(
                target.name,
                random.choice(_HOWS[item.kind]),
                random.choice(("id", "given", "made")),
                random.random() < 0.4,
            )
            for target in random.sample(targets, min(len(targets), random.choice((0, 1, 1, 2))))
        ]

    def _reorder(self, layout, item):
        """What it needed may now need it."""
        layout.items.remove(item)
        layout.items.insert(0, item)
        self._rewire(layout, self._random.choice(layout.items))

    def _sink(self, layout, item):
        calls = [call for call in layout.items if call.body and call.suffixes]
        if calls and item.kind == "resource":
            call = self._random.choice(calls)
            layout.items.remove(item)
            call.body.items.append(item)
            call.body.mend()
            self._carry(layout, item, "", f"{call.name}{call.suffixes[0]}/")

    def _lift(self, layout, call):
        inside = [item for item in call.body.items if item.kind == "resource"] if call.body else []
        if inside and call.suffixes:
            item = self._random.choice(inside)
            call.body.items.remove(item)
            call.body.mend()
            layout.items.append(item)
            self._carry(layout, item, f"{call.name}{call.suffixes[0]}/", "")

    def _carry(self, layout, item, old_call, new_call):
        old, item.name = item.name, f"r{next(self._numbers)}"
        layout.moved.append((item.kind, old_call + old, new_call + item.name))

    def _flip(self, layout, item):
        item.traits ^= {self._random.choice(self._traits)}

    def _change(self, layout, item):
        item.value += 1

    def _force(self, layout, item):
        item.force += 1


class LateEditor(Editor):
    """Many of its items have keys that are known only once an earlier item has been applied."""

    def edit(self):
        """Often makes some keys unknown again as well, so that stored objects are deferred."""
        super().edit()
        layouts = [layout for _, layout in self.root.everywhere()]
        links = [(at, link) for at in layouts for item in at.items for link in item.links]
        sources = [at.named(link.target) for at, link in links if link.how == "late"]
        if sources and self._random.random() < 0.6:
            source = self._random.choice(sources)
            source.value += 1
            source.force += self._random.random() < 0.5

    def _rewire(self, layout, item):
        super()._rewire(layout, item)
        random, earlier = self._random, layout.items[: layout.items.index(item)]
        targets = [other for other in earlier if other.kind not in ("output", "check")]
        if targets and item.keys is not None and random.random() < 0.7:
            target, attribute = random.choice(targets).name, random.choice(("id", "made"))
            item.links.append(Link(target, "late", attribute, random.random() < 0.4))
