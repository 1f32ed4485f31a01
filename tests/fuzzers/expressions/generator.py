"""Seeded, mostly well-typed expressions with unknown, null, sensitive and ephemeral operands."""

import re
from random import Random

from tests.fuzzers.expressions.operands import LITERALS, NULLS, UNKNOWNS, UNTYPED_UNKNOWN
from tests.fuzzers.expressions.productions import GENERIC, PRODUCTIONS

_UNIONS = {
    "primitive": ["string", "string", "number", "bool"],
    "collection": ["list", "map"],
    "any": ["string", "number", "bool", "list", "map"],
}
_HOLE = re.compile(r"<([a-z0-9]+)>")
_ROOTS = [(kind, each) for kind, forms in PRODUCTIONS.items() for each in [*forms, *GENERIC]]


def generate(seed, count):
    random = Random(seed)
    found = {}
    while len(found) < count:
        expression = _fill(random, *random.choice(_ROOTS), depth=random.choice((0, 0, 1, 1, 2)))
        # No resource accepts an ephemeral value, so the nulls left behind show where marks went.
        found[f"ephemeralasnull({expression})" if "var." in expression else expression] = None
    return list(found)


def _fill(random, kind, form, depth):
    return _HOLE.sub(lambda hole: _operand(random, hole[1].replace("same", kind), depth), form)


def _operand(random, kind, depth):
    if kind == "verb":
        return _verb(random)
    if kind == "part":
        kind, depth = random.choice(["primitive", "primitive", "null", "shape", "shape"]), 0
    if kind == "null":
        return random.choice(["null", "null", UNTYPED_UNKNOWN, *NULLS.values()])
    if kind == "shape":
        return _fill(random, kind, random.choice(PRODUCTIONS[kind]), 0)
    if random.random() < 0.03:
        kind = "any"
    if kind in _UNIONS and not (kind == "any" and depth and random.random() < 0.15):
        kind = random.choice(_UNIONS[kind])
    basic = kind if kind in UNKNOWNS else "number" if kind == "small" else "string"
    roll = random.random()
    if roll < 0.08:
        return random.choice([*UNKNOWNS[basic], UNTYPED_UNKNOWN])
    if roll < 0.11:
        return random.choice([NULLS[basic], "null"])
    if roll < 0.19:
        return f"sensitive({_operand(random, kind, depth)})"
    if roll < 0.20 and kind == "string":
        return "var.ephemeral"
    if kind in PRODUCTIONS and depth and (kind == "any" or random.random() < 0.7):
        forms = GENERIC if random.random() < 0.2 else PRODUCTIONS[kind]
        return _fill(random, kind, random.choice(forms), depth - 1)
    return random.choice(LITERALS[kind])


def _verb(random):
    flags = "".join(flag for flag in "-+#0 " if random.random() < 0.2)
    width = random.choice(["", "", "3", "12"])
    precision = random.choice(["", "", "", ".", ".0", ".2", ".20"])
    return f"%{flags}{width}{precision}{random.choice('vvssqtddboxXeEffgG')}"
