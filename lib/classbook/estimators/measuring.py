"""Measure a linear classifier on a sample of the training rows, and find its best scale."""

from typing import NamedTuple

import numpy as np

from classbook.arrays import Array
from classbook.sgd import Loss

STRETCH = [1.5**power for power in range(1, 50)]
SHRINK = [1 / scale for scale in STRETCH] + [0.0]
LEVEL = 0.03  # Rescaling ends when it can gain no more than this share.


class Model(NamedTuple):
    """Weights, with their scores S, G = ∂L/∂S, the mean loss L, ΣW², and the mean pull."""

    W: Array
    b: Array
    S: Array
    G: Array
    loss: float
    square: float
    pull: float

    def objective(self, lam: float) -> float:
        return self.loss + lam * self.square

    def slope(self, lam: float) -> float:
        """The objective's derivative in t, at t = 1, for the weights tW and tb."""
        return float(np.einsum("ik,ik", self.G, self.S)) + 2 * lam * self.square


class Sample(NamedTuple):
    """Some centred samples Z with their labels y, and the loss to take on them."""

    Z: Array
    y: Array
    loss: Loss

    def scores(self, W: Array, b: Array) -> Array:
        """ZW + b, stored column by column, as the losses are quickest with."""
        return np.asfortranarray(self.Z @ W) + b

    def measure(self, W: Array, b: Array, scores: Array | None = None) -> Model:
        S = self.scores(W, b) if scores is None else scores
        L, G = self.loss(S, self.y)
        # One more sample is taken to pull, so that the steps stay finite when none does.
        pull = 1 / len(G) - float(G[np.arange(len(G)), self.y].sum())
        return Model(W, b, S, G, L, float(np.vdot(W, W)), pull)

    def rescaled(self, model: Model, lam: float) -> Model:
        """The model, shrunk or stretched for as long as the objective clearly falls."""
        best, slope = model, model.slope(lam)
        shrink = slope > 0
        for scale in SHRINK if shrink else STRETCH:
            # The penalty's curvature keeps the gain that is left under slope² / 4λΣW².
            level = slope * slope <= 4 * lam * best.square * LEVEL * best.objective(lam)
            if level or (slope > 0) != shrink:
                break
            new = self.measure(scale * model.W, scale * model.b, scale * model.S)
            if new.objective(lam) >= best.objective(lam):
                break
            best, slope = new, new.slope(lam)
        return best
