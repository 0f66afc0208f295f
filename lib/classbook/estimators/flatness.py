"""Decide whether a linear classifier needs all the directions of its data, or only the steepest."""

from math import sqrt

import numpy as np

from classbook.arrays import Array

CHEAP = 128  # Up to this many features, finding all the directions costs little.
DEAR = 2048  # Beyond this many, even the trial would cost more than the training.


def needs_all_directions(Z: Array, y: Array, rng: np.random.Generator) -> bool:
    """Might the classes of centred samples Z differ along directions too flat for plain SGD?

    Two regressions on a sample of the rows are tried on other rows. A ridge blinds one of them to
    the flat directions. This costs a fraction of what finding the directions would.
    """
    n, d = Z.shape
    if d <= CHEAP:
        return True
    if d > min(DEAR, n // 2):
        return False
    size = min(3 * d, 4 * n // 5)
    rows = rng.choice(n, min(n, size + 1000), replace=False)
    targets = np.eye(y.max() + 1, dtype=Z.dtype)[y[rows]]
    targets -= targets.mean(axis=0)
    part = Z[rows]
    known = part[:size]
    products, pulls = (known.T @ known).astype(float), known.T @ targets[:size]
    diagonal = products.diagonal().copy()

    def error(ridge: float) -> float:
        np.fill_diagonal(products, diagonal + (ridge * diagonal.mean() or 1))
        W = np.linalg.solve(products, pulls).astype(Z.dtype)
        # A rare feature can throw a few rows far out, which says nothing of the others.
        squares = (np.clip(part @ W, -1, 1) - targets) ** 2
        # So few rows flatter the fit on themselves by the factor that they harm it on the others.
        return sqrt(squares[:size].mean() * squares[size:].mean())

    return error(1e-5) < 0.97 * error(0.1)
