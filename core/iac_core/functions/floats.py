"""Implements 64-bit logarithms and powers that round as OpenTofu's do on x86-64.

The C library's are often one bit closer to the truth, and that bit shows in a result.
"""

import math
from collections.abc import Sequence

# These are fdlibm's split of ln 2, and its polynomial for the logarithm.
_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_ODD = (1.479819860511658591e-01, 1.818357216161805012e-01, 2.857142874366239149e-01)
_ODD_LAST = 6.666666666666735130e-01
_EVEN = (1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01)

# This is Shibata's split of ln 2, for the exponential.
_LN2_UPPER, _LN2_LOWER = 0.6931471805596629565116018, 0.2823529056303157712258845e-12


def _polynomial(coefficients: Sequence[float], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def logarithm(x: float) -> float:
    if x <= 0 or math.isinf(x):
        return -math.inf if x == 0 else x if x > 0 else math.nan
    mantissa, exponent = math.frexp(x)
    if mantissa < math.sqrt(2) / 2:
        mantissa, exponent = mantissa * 2, exponent - 1
    f = mantissa - 1
    s = f / (2 + f)
    square = s * s
    fourth = square * square
    rest = square * _polynomial((*_ODD, _ODD_LAST), fourth) + fourth * _polynomial(_EVEN, fourth)
    half = 0.5 * f * f
    return exponent * _LN2_HIGH - ((half - (s * (half + rest) + exponent * _LN2_LOW)) - f)


def _fused(a: float, b: float, c: float) -> float:
    """Returns `a * b + c`, rounded once."""
    (an, ad), (bn, bd), (cn, cd) = map(float.as_integer_ratio, (a, b, c))
    return (an * bn * cd + cn * ad * bd) / (ad * bd * cd)


def _exponential(x: float) -> float:
    twos = round(x * math.log2(math.e))
    small = _fused(float(-twos), _LN2_LOWER, _fused(float(-twos), _LN2_UPPER, x)) / 16
    series = 0.0
    for term in range(8, 0, -1):
        series = _fused(series, small, 1 / math.factorial(term))
    excess = small * series
    for _ in range(3):
        excess *= excess + 2
    return math.ldexp(_fused(excess, excess + 2, 1.0), twos)


def power(x: float, y: float) -> float:
    if x == 0 and y < 0:
        return math.inf
    if x in (0, 1) or y in (0, 1) or math.isinf(x) or math.isinf(y):
        return math.pow(x, y)
    part, times = math.modf(abs(y))
    if part and x < 0:
        return math.nan
    if abs(y) == 0.5:
        return math.sqrt(x) if y > 0 else 1 / math.sqrt(x)
    if part > 0.5:
        part, times = part - 1, times + 1
    result, twos = _exponential(part * logarithm(x)) if part else 1.0, 0
    # Squaring keeps the exponent apart, so that nothing overflows on the way.
    mantissa, exponent = math.frexp(x)
    for bit in reversed(f"{int(times):b}"):
        if bit == "1":
            result, twos = result * mantissa, twos + exponent
        mantissa, carry = math.frexp(mantissa * mantissa)
        exponent = exponent * 2 + carry
    if y < 0:
        result, twos = 1 / result, -twos
    try:
        return math.ldexp(result, twos)
    except OverflowError:
        return math.copysign(math.inf, result)
