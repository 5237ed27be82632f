"""Writes numerics/coefficients.hpp to standard output. Needs mpmath; pipe the text through clang-format."""

import math
import struct

import mpmath as mp
from minimax import Function, Number, fit

mp.mp.dps = 60


def to_bits(value: float) -> int:
    return int(struct.unpack("<Q", struct.pack("<d", value))[0])


def from_bits(bits: int) -> float:
    return float(struct.unpack("<d", struct.pack("<Q", bits))[0])


def array(name: str, note: str, values: list[Number]) -> str:
    return f"// {note}\ndouble {name}[{len(values)}] = {{{', '.join(float(v).hex() for v in values)}}};"


def scalar(name: str, value: Number) -> str:
    return f"double {name} = {float(value).hex()};"


def polynomial(name: str, note: str, target: Function, weight: Function, span: tuple[Number, Number], n: int) -> str:
    coefficients, error = fit(target, weight, mp.mpf(span[0]), mp.mpf(span[1]), n)
    return array(name, f"{note}; approximation error {float(error):.1e}.", coefficients)


def relative(name: str, note: str, target: Function, span: tuple[Number, Number], terms: int) -> str:
    return polynomial(name, note, target, lambda x: 1 / abs(target(x)), span, terms)


def reciprocal(cell: int) -> float:
    """A double near 1 / (the cell's centre) whose logarithm is almost exactly a double too (Gal's method)."""
    centre = from_bits(to_bits(0.75) + (cell << 48))
    if centre == 1:
        return 1.0

    def rounding(candidate: float) -> Number:
        exact = mp.log(candidate)
        return abs(exact - float(exact)) / math.ulp(float(exact))

    return min((from_bits(to_bits(1 / centre) + step * 10_000_019) for step in range(-500, 500)), key=rounding)


def scaled_tail(t: Number) -> Number:
    a = 8 / (1 - t) - 4
    return mp.ncdf(-a) * mp.exp(a * a / 2) * (a + 4)


def upper_quantile(w: Number) -> Number:
    """The x > 0 at which 4 Phi(x) Phi(-x) = exp(-w)."""
    log_tail = -w - mp.log(2 * (1 + mp.sqrt(-mp.expm1(-w))))
    return mp.findroot(lambda x: mp.log(mp.ncdf(-x)) - log_tail, mp.sqrt(2 * w))


def central_quantile(t: Number) -> Number:
    return upper_quantile(t + 3) / mp.sqrt(-mp.expm1(-t - 3))


def tail_quantile(centre: float) -> Function:
    return lambda t: upper_quantile(mp.exp(t + centre)) / mp.exp((t + centre) / 2)


def coefficients() -> list[str]:
    step = mp.ln2 / 16
    return [
        scalar("sixteen_over_ln2", 1 / step),
        scalar("ln2_over_16_high", step),
        scalar("ln2_over_16_low", step - float(step)),
        scalar("minus_two_ln2", -2 * mp.ln2),
        polynomial(
            "exp",
            "(exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 32",
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 + mp.mpf("1e-4"),
            (-step / 2, step / 2),
            5,
        ),
        polynomial(
            "log",
            "(-2 log(1 - s / 2) - s) / s^2 for -1/16 <= s <= 1/17",
            lambda s: (-2 * mp.log1p(-s / 2) - s) / s**2,
            lambda s: mp.sqrt(s**2 + mp.mpf("1e-5")),
            (-1 / 16, 1 / 17),
            8,
        ),
        relative("sine", "sin(a pi / 2) / a in a^2", lambda q: mp.sinpi(mp.sqrt(q) / 2) / mp.sqrt(q), (0, 0.25), 7),
        polynomial(
            "cosine",
            "(cos(a pi / 2) - 1) / a^2 in a^2",
            lambda q: (mp.cospi(mp.sqrt(q) / 2) - 1) / q,
            lambda q: q,
            (0, 0.25),
            6,
        ),
        relative("normal_tail", "(a + 4) exp(a^2 / 2) Phi(-a) in (a - 4) / (a + 4)", scaled_tail, (-1, 0.82), 23),
        polynomial(
            "normal_hazard",
            "-log(Phi(-x)) for -0.85 <= x <= 8, with the error weighted by exp(-x^2 / 8)",
            lambda x: -mp.log(mp.ncdf(-x)),
            lambda x: mp.exp(-x * x / 8),
            (-0.85, 8),
            13,
        ),
        relative("inverse_root", "1 / sqrt(x) near 1", lambda x: 1 / mp.sqrt(x), (0.932, 1.07), 3),
        relative("quantile_centre", "x / (2 Phi(x) - 1) in w - 3, for w <= 6", central_quantile, (-3, 3), 24),
        relative("quantile_tail", "x / sqrt(w) in log(w) - 2.5, up to w = 25", tail_quantile(2.5), (-0.71, 0.72), 20),
        relative("quantile_far", "x / sqrt(w) in log(w) - 5, from w = 25", tail_quantile(5), (-1.79, 1.62), 20),
    ]


def tables() -> list[str]:
    cells = range(16)
    powers = [from_bits(to_bits(float(mp.power(2, mp.mpf(i) / 16))) - (i << 48)) for i in cells]
    reciprocals = [reciprocal(i) for i in cells]
    return [
        array("power_of_two", "2^(i / 16), with i * 2^48 taken from its bit pattern.", powers),
        array("log_scale", "About -2 / c, for 16 cell centres c from 0.75 to 1.5.", [-2 * r for r in reciprocals]),
        array("minus_two_log", "-2 log(c), for the exact c of log_scale.", [2 * mp.log(r) for r in reciprocals]),
    ]


def main() -> None:
    print("// The numbers behind the elementary functions. Written by scripts/tables/elementary.py.")
    print("#pragma once\n\nnamespace lockstep {\n")
    print("// Minimax polynomials, constant term first. For sine and cosine, |a| <= 1/2.")
    print("// For the quantiles, w = -log(4 Phi(x) Phi(-x)).")
    print("struct Coefficients {", *coefficients(), "};\n", sep="\n")
    print("// Sixteen doubles are one AVX-512 permute, and one row of a GPU's shared-memory banks.")
    print("struct alignas(64) Tables {", *tables(), "};\n", sep="\n")
    print("}  // namespace lockstep")


if __name__ == "__main__":
    main()
