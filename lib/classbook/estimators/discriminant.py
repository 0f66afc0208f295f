"""The linear discriminant, from which the default training starts."""

from math import sqrt

import numpy as np

from classbook.arrays import Array
from classbook.blocks import blocks
from classbook.estimators.conditioning import Spread

EASES = 0.5 ** np.arange(30)  # The factors by which the usual ridge may be lowered.


class Discriminant:
    """The best classifier if the classes of centred samples Z were normal clouds of one shape.

    A ridge is added to each direction's variance, so that noise in flat ones counts for little.
    It is `ease` times the usual one.
    """

    def __init__(self, Z: Array, y: Array, spread: Spread) -> None:
        counts = np.bincount(y)
        self.spread, self.n, self.shares = spread, len(Z), counts / len(Z)
        one_hot = np.eye(len(counts), dtype=Z.dtype)
        parts = blocks(self.n, len(counts), 2**18)
        sums = sum(one_hot.take(y[rows], axis=0).T @ Z[rows] for rows in parts)
        self.means = (sums / counts[:, None]).astype(Z.dtype)
        usual = 2 * spread.breadth / self.n
        self.ease = self._ease(usual) if spread.complete and usual else 1.0
        self.ridge = self.ease * usual

    def _ease(self, usual: float) -> float:
        """1, unless the classes differ in directions so flat that the usual ridge hides them.

        Each ridge is judged by how well a regression with it would predict the classes of new
        samples, as estimated by generalised cross-validation.
        """
        spread, total = self.spread, len(self.shares) - 1
        v = spread.variances
        explained = self.shares @ (self.means @ spread.U[:, -len(v) :]) ** 2 / v
        kept = v / (v + usual * EASES[:, None])
        left = np.maximum(total - (kept * (2 - kept)) @ explained, 0)
        free = 1 - (1 + kept.sum(axis=1)) / self.n
        # The estimate cannot be trusted where the fit uses up most of the samples.
        errors = (left / np.maximum(free, 0.3) ** 2)[free > 0.3]
        least = errors.min(initial=total)
        near = errors <= least + 0.02 * (total - least) + sqrt(total) / self.n
        return float(EASES[near.argmax()]) if near.any() else 1.0

    def weights(self, sample: Array, labels: Array) -> tuple[Array, Array]:
        """W and b, with the clouds' shape taken from `sample`.

        W is sought among blends of the preconditioned class means, which takes a (C, C) system.
        """
        B = self.spread.preconditioner(self.ridge)[0](self.means.T)
        centers = (self.means @ B).astype(float)
        offsets = sample @ B - centers.take(labels, axis=0)
        within = offsets.T @ offsets / len(offsets) + self.ridge * (B.T @ B)
        # The means of centred samples are not independent, so `within` alone is singular.
        within += (1e-6 * within.max() or 1) * np.eye(len(within))
        blend = np.linalg.solve(within, centers.T)
        b = np.log(self.shares) - np.vecdot(centers, blend.T) / 2
        return (B @ blend).astype(B.dtype), (b - b.sum() / len(b)).astype(B.dtype)
