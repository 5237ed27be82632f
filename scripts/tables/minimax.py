"""Weighted minimax polynomials by the Remez exchange, on a fine grid and in high precision."""

from collections.abc import Callable
from typing import Any

import mpmath as mp

Number = Any  # mpmath has no type annotations
Function = Callable[[Number], Number]


def alternating_peaks(errors: list[Number], count: int) -> list[int]:
    """Indexes of `count` extremes of the error that alternate in sign."""
    peaks = [0]
    for index, error in enumerate(errors):
        if (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(index)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = index
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def fit(target: Function, weight: Function, low: Number, high: Number, terms: int) -> tuple[list[Number], Number]:
    """Coefficients, constant first, that minimise max |weight * (polynomial - target)|, and that maximum."""
    size = 24 * (terms + 1)
    grid = [(low + high) / 2 - (high - low) / 2 * mp.cospi(mp.mpf(2 * i + 1) / (2 * size)) for i in range(size)]
    values = [target(x) for x in grid]
    weights = [weight(x) for x in grid]
    nodes = [(size - 1) * i // terms for i in range(terms + 1)]
    for _ in range(40):
        system = [[grid[i] ** k for k in range(terms)] + [(-1) ** n / weights[i]] for n, i in enumerate(nodes)]
        coefficients = list(mp.lu_solve(mp.matrix(system), mp.matrix([values[i] for i in nodes])))[:terms]
        errors = [w * (mp.polyval(coefficients[::-1], x) - y) for x, y, w in zip(grid, values, weights, strict=True)]
        previous, nodes = nodes, alternating_peaks(errors, terms + 1)
        if nodes == previous:
            return coefficients, max(abs(error) for error in errors)
    raise ArithmeticError("the exchange did not settle")
