from fractions import Fraction
from random import Random

import pytest

from iac_core.values import numbers
from iac_core.values.numbers import (
    INFINITY,
    NEGATIVE_INFINITY,
    NumberError,
    from_float,
    number_text,
    parse_number,
    to_float,
)


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("007", "7"),
        ("+1.50", "1.5"),
        (".5", "0.5"),
        ("5.", "5"),
        ("1e21", "1" + "0" * 21),
        ("1E-7", "0.0000001"),
        ("1e300", "1" + "0" * 300),
        ("9007199254740993", "9007199254740993"),
        ("-inf", "-Inf"),
    ],
)
def test_a_number_prints_its_fewest_digits_without_an_exponent(written, printed):
    assert number_text(parse_number(written)) == printed


@pytest.mark.parametrize("text", ["", ".", "1e", " 1", "1_0", "0x10", "١", "NaN", "1e999999999"])
def test_other_text_is_no_number(text):
    with pytest.raises(NumberError):
        parse_number(text)


@pytest.mark.parametrize(
    ("operation", "a", "b", "result"),
    [
        (numbers.add, "0.5", "0.5", 1),
        (numbers.subtract, "1e30", "1", 10**30 - 1),
        (numbers.multiply, "2.5", "-4", -10),
        (numbers.divide, "6", "3", 2),
        (numbers.divide, "-1", "0", NEGATIVE_INFINITY),
        (numbers.modulo, "-7", "3", -1),
        (numbers.modulo, "7", "0", 7),
        (numbers.add, "inf", "1", INFINITY),
    ],
)
def test_whole_results_are_plain_integers(operation, a, b, result):
    found = operation(parse_number(a), parse_number(b))
    assert (found, type(found)) == (result, type(result))


@pytest.mark.parametrize(
    ("operation", "a", "b"),
    [
        (numbers.divide, 0, 0),
        (numbers.subtract, INFINITY, INFINITY),
        (numbers.multiply, 0, INFINITY),
        (numbers.multiply, 10**3000, 10**3000),
    ],
    ids=["0/0", "inf-inf", "0*inf", "overflow"],
)
def test_arithmetic_with_no_result_is_an_error(operation, a, b):
    with pytest.raises(NumberError):
        operation(a, b)


def test_quotients_are_right_to_512_bits_and_read_back():
    random = Random(0)
    for _ in range(200):
        a, b = random.randint(-(10**40), 10**40), random.randint(1, 10**20)
        quotient = numbers.divide(a, b)
        found = Fraction(quotient.numerator, quotient.denominator)
        assert abs(found - Fraction(a, b)) <= abs(Fraction(a, b)) / 2**512
        assert parse_number(number_text(quotient)) == quotient


def test_a_float_prints_as_python_prints_it():
    random = Random(0)
    for _ in range(300):
        near = random.uniform(-1, 1) * 10 ** random.randint(-30, 30)
        assert to_float(from_float(near)) == near
        assert Fraction(number_text(from_float(near))) == Fraction(repr(near))


def test_a_float_equals_the_number_that_it_stands_for():
    assert len({from_float(0.1), parse_number("0.1")}) == 1
    assert len({from_float(2.0**64), 2**64}) == 1
    assert numbers.subtract(from_float(2.0**64), 1) == 2**64 - 1
