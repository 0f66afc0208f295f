"""What `sgd.train` refuses: bad settings before it starts, and a model that diverged."""

from collections.abc import Callable

import numpy as np

from classbook.arrays import Array
from classbook.inputs import (
    as_class_numbers,
    as_rows,
    require_between,
    require_count,
    require_positive,
)

# Where the features say nothing, W = 0 is the best model, and SGD ends a little above it.
SLACK = 1.1


def checked(
    X: Array,
    y: Array,
    lam: float,
    step: float,
    epochs: int,
    batch_size: int,
    momentum: float,
) -> tuple[Array, Array]:
    """Refuse bad settings. X comes back as float32 if it was so, and else as float64."""
    require_between("lam", lam)
    require_positive("step", step)
    require_between("momentum", momentum, top=1)
    require_count("epochs", epochs)
    require_count("batch_size", batch_size)
    X = as_rows("X", X)
    y = as_class_numbers(y, len(X))
    return X if X.dtype == np.float32 else X.astype(float, copy=False), y


def _diverged(step: float, symptom: str) -> ValueError:
    return ValueError(
        f"Training diverged with step size {step:g}: {symptom}. Use a smaller step."
    )


def require_finite(W: Array, b: Array, step: float) -> None:
    """Stop while the scores can still be computed."""
    if not np.vdot(W, W) + b @ b < np.inf:
        raise _diverged(step, "the weights overflowed")


def require_descent(
    objective: Callable[..., tuple[float, Array, Array]],
    W: Array,
    b: Array,
    X: Array,
    y: Array,
    step: float,
) -> None:
    """Refuse a model that is clearly worse than W = 0, b = 0.

    Both losses have bounded gradients, so too large a step seldom overflows. A model whose
    objective is well below the start on a sample of the rows is spared a pass over them all.
    """
    start = objective(0 * W, 0 * b, X[:1], y[:1])[0]
    rows = slice(None, None, max(1, len(X) // 500))
    if objective(W, b, X[rows], y[rows])[0] < start / 2:
        return
    end = objective(W, b, X, y)[0]
    if not end <= SLACK * start:
        raise _diverged(step, f"the objective rose from {start:.3g} to {end:.3g}")
