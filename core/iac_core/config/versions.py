"""Parses and compares versions of providers, modules and the language, and their constraints."""

import operator
import re

from msgspec import Struct

_LABEL = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_VERSION = re.compile(
    rf"v?([0-9]{{1,19}}(?:\.[0-9]{{1,19}}){{0,2}})(?:-({_LABEL}))?(?:\+({_LABEL}))?"
)
_TERM = r"\s*(>=|<=|!=|~>|=|>|<|)\s*(\S+)\s*"
_COMPARISONS = {
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<=": operator.le,
    "<": operator.lt,
    "!=": operator.ne,
}
_LOCK_FILE_ORDER = (">", ">=", "=", "~>", "<=", "<", "!=")


class Version(Struct, frozen=True):
    major: int
    minor: int = 0
    patch: int = 0
    prerelease: str = ""
    build: str = ""

    @classmethod
    def parse(cls, text: str) -> "Version":
        """Reads a version, or raises `ValueError`."""
        match = _VERSION.fullmatch(text)
        if match is None:
            raise ValueError(f"{text!r} is not a version such as 1.2.3")
        major, minor, patch = [*map(int, match[1].split(".")), 0, 0][:3]
        return cls(major, minor, patch, match[2] or "", match[3] or "")

    @property
    def numbers(self) -> tuple[int, int, int]:
        return self.major, self.minor, self.patch

    @property
    def precedence(self) -> tuple[object, ...]:
        labels = [
            (0, len(label), label) if label.isdigit() else (1, 0, label)
            for label in self.prerelease.split(".")
        ]
        return self.numbers, not self.prerelease, labels

    def __lt__(self, other: "Version") -> bool:
        return (self.precedence, self.build) < (other.precedence, other.build)

    def __gt__(self, other: "Version") -> bool:
        return other < self

    def __le__(self, other: "Version") -> bool:
        return not other < self

    def __ge__(self, other: "Version") -> bool:
        return not self < other

    def __str__(self) -> str:
        prerelease = f"-{self.prerelease}" if self.prerelease else ""
        build = f"+{self.build}" if self.build else ""
        return f"{self.major}.{self.minor}.{self.patch}{prerelease}{build}"


class Term(Struct, frozen=True):
    operator: str
    version: Version
    fixed: int = 0
    """For `~>`, `fixed` counts the numbers before the one that may rise."""

    @classmethod
    def parse(cls, text: str) -> "Term":
        match = re.fullmatch(_TERM, text)
        if match is None:
            raise ValueError(f'{text.strip()!r} is not a constraint such as ">= 1.2.3"')
        numbers = re.split("[-+]", match[2])[0]
        fixed = numbers.count(".") if match[1] == "~>" else 0
        return cls(match[1] or "=", Version.parse(match[2]), fixed)

    def allows(self, version: Version, least_fixed: int) -> bool:
        if self.operator != "~>":
            return bool(_COMPARISONS[self.operator](version.precedence, self.version.precedence))
        fixed = max(self.fixed, least_fixed)
        return (
            version.precedence >= self.version.precedence
            and version.numbers[:fixed] == self.version.numbers[:fixed]
        )

    def __str__(self) -> str:
        text = str(self.version)
        if self.operator == "~>" and self.fixed < 2:
            text = re.sub(r"^([0-9]+\.[0-9]+)\.0", r"\1", text)
        return text if self.operator == "=" else f"{self.operator} {text}"


class Constraints(Struct, frozen=True):
    """A set of version constraints with no terms allows every release."""

    terms: frozenset[Term] = frozenset()

    @classmethod
    def parse(cls, text: str) -> "Constraints":
        """Reads constraints that commas separate, or raises `ValueError`."""
        return cls(frozenset(map(Term.parse, text.split(",")))) if text.strip() else cls()

    def allows(self, version: Version, *, open_major: bool = False) -> bool:
        """A pre-release is allowed only if a term asks for exactly it.

        For modules and the language, though not for providers, `~> 1` has an `open_major`.
        """
        if version.prerelease and Term("=", version) not in self.terms:
            return False
        return all(term.allows(version, 0 if open_major else 1) for term in self.terms)

    def __and__(self, other: "Constraints") -> "Constraints":
        return Constraints(self.terms | other.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __str__(self) -> str:
        terms = sorted(
            self.terms, key=lambda t: (t.version, _LOCK_FILE_ORDER.index(t.operator), -t.fixed)
        )
        return ", ".join(dict.fromkeys(map(str, terms)))
