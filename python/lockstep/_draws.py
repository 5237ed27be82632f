"""The engine's random numbers, on their own."""

from collections.abc import Callable
from threading import Lock
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from lockstep import _native
from lockstep._job_text import argument_text

Shape: TypeAlias = int | tuple[int, ...]
_Number = TypeVar("_Number", np.uint32, np.float64)
_PIECE = 1 << 20  # numbers drawn between chances to notice Ctrl-C


class Draws:
    """One stream of one generator, as `lockstep draw` prints it. Each call goes on where the last one stopped.

    `skip` counts the generator's integers. For "sobol", the stream is a dimension of the first replicate.
    """

    def __init__(self, generator: str = "mrg32k3a", seed: int = 0, stream: int = 0, skip: int = 0) -> None:
        self._native = _native.Draws(
            argument_text(generator, "generator"),
            argument_text(seed, "seed"),
            argument_text(stream, "stream"),
            argument_text(skip, "skip"),
        )
        self._drawing = Lock()

    def integers(self, shape: Shape) -> NDArray[np.uint32]:
        """The generator's own output."""
        return self._fill(np.empty(shape, np.uint32), self._native.integers)

    def uniforms(self, shape: Shape) -> NDArray[np.float64]:
        """Above 0, and at most 1."""
        return self._fill(np.empty(shape, np.float64), self._native.uniforms)

    def normals(self, shape: Shape) -> NDArray[np.float64]:
        """Standard normals. All but Sobol's come in pairs, and an odd one is kept for the next call."""
        return self._fill(np.empty(shape, np.float64), self._native.normals)

    def _fill(self, out: NDArray[_Number], draw: Callable[[NDArray[_Number]], None]) -> NDArray[_Number]:
        flat = out.reshape(-1)
        with self._drawing:
            for start in range(0, flat.size, _PIECE):
                draw(flat[start : start + _PIECE])
        return out
