"""Numbers that are not whole."""

from fractions import Fraction

from msgspec import Struct


class Real(Struct, frozen=True):
    exact: Fraction
