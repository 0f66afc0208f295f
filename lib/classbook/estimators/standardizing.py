"""Centre and scale the features, in a copy of the precision that training asks for."""

import numpy as np

from classbook.arrays import Array
from classbook.blocks import blocks, sweep


@np.errstate(all="ignore")  # What float32 cannot hold is done again.
def centered(
    X: Array, standardize: bool, dtype: type
) -> tuple[Array, Array, Array, Array]:
    """Z = (X − mean) · factor in `dtype`, then mean, factor, and the variances of Z.

    factor is 1 / deviation if `standardize`, else 1. A constant feature's factor is 0.
    """
    Z: Array = np.empty(X.shape, dtype)
    parts = blocks(*X.shape)
    ones: Array = np.ones(parts[0].stop + 1, dtype)

    def tiled(row: Array) -> Array:
        # Arithmetic with a table is quicker than with a row, which many blocks repay.
        return np.full((len(ones) if len(parts) >= 8 else 1, len(row)), row, dtype)

    # Measured from a sample, the two moments do not cancel under a large offset.
    origin = tiled(X[0])

    def copy(rows: slice) -> Array:
        Z[rows] = X[rows]
        D = Z[rows] - origin[: rows.stop - rows.start]
        return np.array([ones[: len(D)] @ D, ones[: len(D)] @ np.square(D, out=D)])

    shift, square = np.sum(sweep(copy, X), axis=0, dtype=float) / len(X)
    mean, deviation = origin[0] + shift, np.sqrt(np.maximum(square - shift**2, 0))
    # A feature that varies only in its last bits, as 0.1 + 0.2 differs from 0.3, is constant.
    varies = deviation > 2 * np.finfo(float).eps * np.abs(mean)
    factor = varies / np.where(varies & standardize, deviation, 1)
    variances = (deviation * factor) ** 2
    center, scale = tiled(mean), tiled(factor)

    def move(rows: slice) -> None:
        D = Z[rows]
        D -= center[: len(D)]
        D *= scale[: len(D)]

    sweep(move, X)
    if dtype == np.float32:
        least = np.maximum(np.abs(mean) / 100 + np.abs(shift) / 10, 1e-15)
        if (blurred := ~((least < deviation) & (deviation < 1e15))).any():
            again = centered(X.compress(blurred, axis=1), standardize, np.float64)
            Z[:, blurred], mean[blurred], factor[blurred], variances[blurred] = again
    return Z, mean, factor, variances
