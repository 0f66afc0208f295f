"""The multiclass hinge loss and its gradient (chapter 6)."""

import numpy as np

from classbook.arrays import Array
from classbook.inputs import as_scores_and_labels


def hinge_loss(
    scores: Array, y: Array, delta: float = 1.0, check: bool = True
) -> tuple[float, Array]:
    """L = (1/N) Σᵢ Σ_{j ≠ y[i]} max(0, S[i, j] − S[i, y[i]] + Δ), and G = ∂L/∂S.

    The scores S and G are (N, C), and y holds N labels from 0 to C − 1.
    A margin that is met exactly counts as met. float32 scores give a float32 G.
    """
    S, y = as_scores_and_labels(scores, y, check)
    if not 0 <= delta < np.inf:
        raise ValueError(f"delta must be finite and at least 0, but is {delta!r}.")
    N = len(S)
    right = np.arange(N), y
    shortfalls = S - S[right][:, None] + float(delta)
    # The right class does not compete with itself.
    shortfalls[right] = 0
    G = (shortfalls > 0).astype(S.dtype)
    G[right] = 0 - G.sum(axis=1)  # Unlike a bare minus, this never gives −0.
    return float(np.maximum(shortfalls, 0).sum(dtype=float)) / N, G / N
