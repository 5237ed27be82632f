"""Writes the coefficients of the elementary functions to standard output. Needs mpmath.

elementary.py double | clang-format > numerics/coefficients.hpp
elementary.py float | clang-format > numerics/coefficients_single.hpp
"""

import argparse
import struct
from dataclasses import dataclass

import mpmath as mp
from minimax import Function, Number, fit

mp.mp.dps = 60


@dataclass(frozen=True)
class Format:
    type: str
    prefix: str  # of the structs' names
    codes: str  # of the number and of its bits, for the struct module
    fraction_bits: int
    stride: int  # in ulps, between the reciprocals that are tried

    def terms(self, double: int, single: int) -> int:
        return double if self.type == "double" else single

    def to_bits(self, value: Number) -> int:
        return int(struct.unpack(self.codes[1], struct.pack(self.codes[0], float(value)))[0])

    def from_bits(self, bits: int) -> float:
        return float(struct.unpack(self.codes[0], struct.pack(self.codes[1], bits))[0])

    def rounded(self, value: Number) -> float:
        return self.from_bits(self.to_bits(value))

    def sixteenths(self, count: int) -> int:
        return count << (self.fraction_bits - 4)

    def literal(self, value: Number) -> str:
        text = self.rounded(value).hex()
        return text if self.type == "double" else text.replace("0000000p", "p") + "F"

    def scalar(self, name: str, value: Number) -> str:
        return f"{self.type} {name} = {self.literal(value)};"

    def array(self, name: str, note: str, values: list[Number]) -> str:
        return f"// {note}\n{self.type} {name}[{len(values)}] = {{{', '.join(map(self.literal, values))}}};"

    def polynomial(
        self, name: str, note: str, target: Function, weight: Function, span: tuple[Number, Number], terms: int
    ) -> str:
        coefficients, error = fit(target, weight, mp.mpf(span[0]), mp.mpf(span[1]), terms)
        return self.array(name, f"{note}; approximation error {float(error):.1e}.", coefficients)

    def relative(self, name: str, note: str, target: Function, span: tuple[Number, Number], terms: int) -> str:
        return self.polynomial(name, note, target, lambda x: 1 / abs(target(x)), span, terms)

    def reciprocal(self, cell: int) -> float:
        """A number near 1 / (the cell's centre) whose logarithm is almost exactly one of them too (Gal's method)."""
        centre = self.from_bits(self.to_bits(0.75) + self.sixteenths(cell))
        if centre == 1:
            return 1.0
        candidates = (self.from_bits(self.to_bits(1 / centre) + step * self.stride) for step in range(-500, 500))
        return min(candidates, key=lambda candidate: abs(mp.log(candidate) - self.rounded(mp.log(candidate))))


FORMATS = {"double": Format("double", "", "dQ", 52, 10_000_019), "float": Format("float", "Single", "fI", 23, 1)}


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


def coefficients(f: Format) -> list[str]:
    step = mp.ln2 / 16
    return [
        f.scalar("sixteen_over_ln2", 1 / step),
        f.scalar("ln2_over_16_high", step),
        f.scalar("ln2_over_16_low", step - f.rounded(step)),
        f.scalar("minus_two_ln2", -2 * mp.ln2),
        f.polynomial(
            "exp",
            "(exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 32",
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 + mp.mpf("1e-4"),
            (-step / 2, step / 2),
            f.terms(5, 2),
        ),
        f.polynomial(
            "log",
            "(-2 log(1 - s / 2) - s) / s^2 for -1/16 <= s <= 1/17",
            lambda s: (-2 * mp.log1p(-s / 2) - s) / s**2,
            lambda s: mp.sqrt(s**2 + mp.mpf("1e-5")),
            (-1 / 16, 1 / 17),
            f.terms(8, 3),
        ),
        f.relative(
            "sine",
            "sin(2 pi a) / a in a^2",
            lambda q: mp.sinpi(2 * mp.sqrt(q)) / mp.sqrt(q),
            (0, 1 / 64),
            f.terms(7, 4),
        ),
        f.polynomial(
            "cosine",
            "(cos(2 pi a) - 1) / a^2 in a^2",
            lambda q: (mp.cospi(2 * mp.sqrt(q)) - 1) / q,
            lambda q: q,
            (0, 1 / 64),
            f.terms(6, 3),
        ),
        f.relative(
            "normal_tail", "(a + 4) exp(a^2 / 2) Phi(-a) in (a - 4) / (a + 4)", scaled_tail, (-1, 0.82), f.terms(23, 11)
        ),
        f.polynomial(
            "normal_hazard",
            "-log(Phi(-x)) for -0.85 <= x <= 8, with the error weighted by exp(-x^2 / 8)",
            lambda x: -mp.log(mp.ncdf(-x)),
            lambda x: mp.exp(-x * x / 8),
            (-0.85, 8),
            13,
        ),
        f.relative("inverse_root", "1 / sqrt(1 + x)", lambda x: 1 / mp.sqrt(1 + x), (-0.068, 0.07), f.terms(3, 5)),
        f.relative(
            "quantile_centre", "x / (2 Phi(x) - 1) in w - 3, for w <= 6", central_quantile, (-3, 3), f.terms(24, 11)
        ),
        f.relative(
            "quantile_tail",
            "x / sqrt(w) in log(w) - 2.5, up to w = 25",
            tail_quantile(2.5),
            (-0.71, 0.72),
            f.terms(20, 8),
        ),
        f.relative(
            "quantile_far", "x / sqrt(w) in log(w) - 5, from w = 25", tail_quantile(5), (-1.79, 1.62), f.terms(20, 9)
        ),
    ]


def tables(f: Format) -> list[str]:
    cells = range(16)
    powers = [f.from_bits(f.to_bits(mp.power(2, mp.mpf(i) / 16)) - f.sixteenths(i)) for i in cells]
    reciprocals = [f.reciprocal(i) for i in cells]
    return [
        f.array("power_of_two", "2^(i / 16), with i / 16 taken from the exponent's bits.", powers),
        f.array("log_scale", "About -2 / c, for 16 cell centres c from 0.75 to 1.5.", [-2 * r for r in reciprocals]),
        f.array("minus_two_log", "-2 log(c), for the exact c of log_scale.", [2 * mp.log(r) for r in reciprocals]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("type", choices=FORMATS)
    f = FORMATS[parser.parse_args().type]
    print(f"// The numbers behind the elementary functions of a {f.type}. Written by scripts/tables/elementary.py.")
    print("#pragma once\n\nnamespace lockstep {\n")
    print("// Minimax polynomials, constant term first. For sine and cosine, |a| <= 1/8.")
    print("// For the quantiles, w = -log(4 Phi(x) Phi(-x)).")
    print(f"struct {f.prefix}Coefficients {{", *coefficients(f), "};\n", sep="\n")
    print("// Sixteen entries are one AVX-512 permute, and lie in one row of a GPU's shared-memory banks.")
    print(f"struct alignas(64) {f.prefix}Tables {{", *tables(f), "};\n", sep="\n")
    print("}  // namespace lockstep")


if __name__ == "__main__":
    main()
