"""Respells for RE2 the names of character properties that only Go's regular expressions know."""

import re
import sys
from functools import cache

ESCAPE = r"(?s:\\Q.*?(?:\\E|$)|\\[pP]\{\^?[\w -]+\}|\\.)"
_CLASS = rf"\[\^?+\]?+(?:{ESCAPE}|\[:\^?\w+:\]|[^\]])*+\]"
_PROPERTY = re.compile(r"\\([pP])\{(\^?)([\w -]+)\}")
_LONG_NAMES = """
    L=letter Lu=uppercaseletter Ll=lowercaseletter Lt=titlecaseletter Lm=modifierletter
    Lo=otherletter M=mark M=combiningmark Mn=nonspacingmark Mc=spacingmark Me=enclosingmark N=number
    Nd=decimalnumber Nd=digit Nl=letternumber No=othernumber P=punctuation P=punct
    Pc=connectorpunctuation Pd=dashpunctuation Ps=openpunctuation Pe=closepunctuation
    Pi=initialpunctuation Pf=finalpunctuation Po=otherpunctuation S=symbol Sm=mathsymbol
    Sc=currencysymbol Sk=modifiersymbol So=othersymbol Z=separator Zs=spaceseparator
    Zl=lineseparator Zp=paragraphseparator C=other Cc=control Cc=cntrl Cf=format Cs=surrogate
    Co=privateuse LC=casedletter LC=lc Cn=unassigned Cn=cn C=c
"""
_CATEGORIES = {long: short for short, long in re.findall(r"(\w+)=(\w+)", _LONG_NAMES)}
_VISIBLE = r"\pL\pM\pN\pP\pS\pZ"
_COMPOSED = {
    "LC": (r"\p{Lu}\p{Ll}\p{Lt}", False),
    "Assigned": (rf"{_VISIBLE}\pC", False),
    "Cn": (rf"{_VISIBLE}\pC", True),
    "C": (_VISIBLE, True),
}
"""Each entry is a class of RE2's, or all that is outside it. Go's C includes what is unassigned."""
_GROUP_NAME = re.compile(rf"{ESCAPE}|{_CLASS}|\(\?P?<(\w+)>")


def group_names(pattern: str) -> list[str]:
    """Returns the names of the named groups in order, repeats included."""
    return [name for name in _GROUP_NAME.findall(pattern) if name]


def for_re2(pattern: str) -> str:
    return re.sub(f"{ESCAPE}|{_CLASS}", _respell, pattern) if "{" in pattern else pattern


def _respell(part: re.Match[str]) -> str:
    if part[0].startswith("["):
        return re.sub(ESCAPE, lambda escape: _in_class(escape[0]), part[0])
    return f"[{_in_class(part[0])}]" if _PROPERTY.fullmatch(part[0]) else part[0]


def _in_class(escape: str) -> str:
    """Translates a property's escape, ignoring case, spaces, dashes and underscores."""
    found = _PROPERTY.fullmatch(escape)
    if found is None:
        return escape
    sign = "^" * ((found[1] == "P") != bool(found[2]))
    name = re.sub("[ _-]", "", found[3]).lower()
    if name == "ascii":
        return f"[:{sign}ascii:]"
    script = found[3].title() if found[3].islower() else found[3]
    category = "Assigned" if name == "assigned" else _CATEGORIES.get(name, script)
    if category in _COMPOSED:
        members, outside = _COMPOSED[category]
        return _all_but(members) if outside != bool(sign) else members
    return rf"\p{{{sign}{category}}}"


@cache
def _all_but(members: str) -> str:
    """Lists the ranges outside a class, since one class cannot be negated inside another."""
    # RE2 is slow to load, so it waits until a pattern needs it.
    import re2

    characters = "".join(map(chr, [*range(0xD800), *range(0xE000, sys.maxunicode + 1)]))
    runs = [run.decode() for run in re2.findall(f"[^{members}]+".encode(), characters.encode())]
    return "".join(rf"\x{{{ord(run[0]):x}}}-\x{{{ord(run[-1]):x}}}" for run in runs)
