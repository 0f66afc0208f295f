"""Measure how the data spreads in each direction, and even out the curvature for SGD."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from classbook.arrays import Array

RANK = 32  # The steepest directions to find, where all would cost too much.


def some_rows(n: int, size: float, rng: np.random.Generator) -> Array | slice:
    """`size` of n rows at random, or all of them if that is not many more."""
    return slice(None) if n < 1.5 * size else rng.choice(n, int(size), replace=False)


class Spread:
    """How the variance of centred samples Z is shared among orthogonal directions.

    U's columns are the directions, and `along` holds their variances. Unless it is `complete`, only
    the steepest are found, and the others are taken to share the `rest` of the variance equally.
    """

    def __init__(
        self, Z: Array, variances: Array, complete: bool, rng: np.random.Generator
    ) -> None:
        n, d = Z.shape
        self.dtype = Z.dtype
        self.rounding = float(np.finfo(self.dtype).eps) * float(variances.sum())
        self.complete, self.directions = complete, min(n, d)
        self.rest = self.steepest_rest = 0.0
        find = self._all if self.complete else self._steepest
        along, self.U = find(Z, variances, rng)
        self.along = np.maximum(along, 0)
        variances = self.along
        if (others := self.directions - len(along)) > 0:
            variances = np.sort(
                np.append(variances, np.full(others, self.rest / others))
            )
        #: The variance along each direction in which the samples vary, in rising order.
        self.variances = variances[variances > 10 * self.rounding]

    def _all(
        self, Z: Array, variances: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        n, d = Z.shape
        # In float32, a direction too flat for a sample to show is lost in rounding anyway.
        size = max(2000, 25 * d) if self.dtype == np.float32 else n
        part = Z[some_rows(n, size, rng)]
        covariance = (part.T @ part).astype(float, copy=False) / len(part)
        if len(part) < n:
            covariance += np.diag(_missed(covariance.diagonal(), variances))
        along, U = np.linalg.eigh(covariance)
        return along, U

    def _steepest(
        self, Z: Array, variances: Array, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        part = Z[some_rows(len(Z), 1000, rng)]
        rank = max(1, min(RANK, len(Z) // 4))
        # One round of the power method, from random blends of the samples.
        basis = part.T @ (rng.random((len(part), rank)) - 0.5).astype(self.dtype)
        basis /= np.abs(basis).max() or 1
        basis = np.linalg.qr(part.T @ (part @ basis))[0]
        flat = part @ basis
        along, turn = np.linalg.eigh((flat.T @ flat).astype(float) / len(part))
        seen = np.einsum("il,il->l", part, part) / len(part)
        missed = _missed(seen, variances)
        self.rest = float(max(seen.sum() - along.sum(), 0) + missed.sum())
        self.steepest_rest = float(max(along[0], missed.max()))
        return along, basis @ turn

    @cached_property
    def breadth(self) -> float:
        """About d for uncorrelated standardised features, and 1 for d copies of one feature.

        It is far less for near copies, whose small differences take large weights to read.
        """
        real = self.variances
        if not len(real):
            return 0.0
        typical = real[(len(real) - 1) // 2]
        even = np.sqrt(real).sum() ** 2 / self.directions
        return float(min(even, 5 * len(real) * typical))

    def preconditioner(self, floor: float) -> tuple[Callable[[Array], Array], float]:
        """The map dW ↦ P dW, and the mean of zᵀPz over the samples.

        P divides each direction by its variance plus `floor`, so that the objective curves about
        equally in all of them. It changes the path of SGD, and not its destination.
        """
        level = max(self.steepest_rest, 30 * self.rounding) + floor or 1.0
        gains = 1 / np.maximum(self.along + floor, level)
        size = float(self.along @ gains + self.rest / level)
        U = self.U.astype(self.dtype, copy=False)
        if self.complete:
            P = (U * gains).astype(self.dtype, copy=False) @ U.T
            return lambda dW: P @ dW, size
        cut = (U * (1 / level - gains)).astype(self.dtype)
        return lambda dW: dW / level - cut @ (U.T @ dW), size


def _missed(seen: Array, variances: Array) -> Array:
    """The variances of rare features, which a sample may not show. They are steep all the same."""
    return np.where(seen < variances / 2, variances, 0)
