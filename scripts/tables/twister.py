"""Writes rng/mt19937_polynomial.hpp to standard output; pipe the text through clang-format."""

import random

DEGREE = 19937


def minimal_polynomial(bits: list[int]) -> list[int]:
    """Exponents of the shortest linear recurrence over GF(2) that yields `bits` (Berlekamp-Massey)."""
    current, backup, length, gap, window = 1, 1, 0, 1, 0
    for index, bit in enumerate(bits):
        window = window << 1 | bit
        if (current & window).bit_count() % 2:
            corrected = current ^ backup << gap
            if 2 * length <= index:
                backup, length, gap = current, index + 1 - length, 0
            current = corrected
        gap += 1
    return [exponent for exponent in range(length + 1) if current >> (length - exponent) & 1]


def main() -> None:
    twister = random.Random(1)  # Python's generator is MT19937
    *lower, degree = minimal_polynomial([twister.getrandbits(32) & 1 for _ in range(2 * DEGREE)])
    assert degree == DEGREE
    print("// The characteristic polynomial of MT19937. Written by scripts/tables/twister.py.")
    print("#pragma once\n\nnamespace lockstep {\n")
    print(f"// The exponents below x^{DEGREE}.")
    print(f"inline constexpr int mt19937_polynomial[] = {{{', '.join(map(str, lower))}}};\n")
    print("}  // namespace lockstep")


if __name__ == "__main__":
    main()
