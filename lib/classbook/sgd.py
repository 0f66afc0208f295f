"""The objective of a linear classifier, and the loop that minimises it (chapter 7)."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import TypeAlias

import numpy as np

from classbook.arrays import Array
from classbook.sgd_checks import checked, require_descent, require_finite

#: Takes scores S, (N, C), and labels y, (N,). Gives the mean loss L and G = ∂L/∂S.
Loss: TypeAlias = Callable[[Array, Array], tuple[float, Array]]


def objective(
    loss: Loss, W: Array, b: Array, X: Array, y: Array, lam: float
) -> tuple[float, Array, Array]:
    """J = L + λ ΣW², then ∂J/∂W = XᵀG + 2λW, and ∂J/∂b = the sum of G's rows."""
    L, G = loss(X @ W + b, y)
    return L + lam * float(np.vdot(W, W)), X.T @ G + 2 * lam * W, G.sum(axis=0)


def minibatches(n: int, size: int, rng: np.random.Generator) -> list[Array]:
    """One epoch: 0, …, n − 1 shuffled, and cut evenly into parts of at most `size`."""
    return np.array_split(rng.permutation(n), ceil(n / size))


def descend(
    loss: Loss,
    W: Array,
    b: Array,
    X: Array,
    y: Array,
    lam: float,
    step: float,
    epochs: int,
    batch_size: int,
    momentum: float,
    rng: np.random.Generator,
    watch: Callable[[Array, Array], object],
    precondition: Callable[[Array], Array] = lambda dW: dW,
) -> tuple[Array, Array, list[float]]:
    """Lower J from the given W and b, as the step size falls from `step` to zero."""
    V, v, history = 0 * W, 0 * b, []
    for epoch in range(epochs):
        batches, total = minibatches(len(X), batch_size, rng), 0.0
        for t, rows in enumerate(batches):
            J, dW, db = objective(loss, W, b, X.take(rows, axis=0), y[rows], lam)
            eta = step * (1 - (epoch + t / len(batches)) / epochs)
            V = momentum * V - eta * precondition(dW)
            v = momentum * v - eta * db
            W, b = W + V, b + v
            require_finite(W, b, step)
            total += J * len(rows)
        history.append(total / len(X))
        watch(W, b)
    return W, b, history


@np.errstate(over="ignore", invalid="ignore")
def train(
    loss: Loss,
    X: Array,
    y: Array,
    lam: float,
    step: float,
    epochs: int,
    batch_size: int = 128,
    momentum: float = 0.9,
    seed: int = 0,
    watch: Callable[[Array, Array], object] = lambda W, b: None,
) -> tuple[Array, Array, list[float]]:
    """Minimise J from W = 0, b = 0, as the step size falls from `step` to zero.

    Returns W, b, and each epoch's mean J. `watch(W, b)` is called after each epoch.
    """
    X, y = checked(X, y, lam, step, epochs, batch_size, momentum)
    # Plain floats, since numpy's would turn float32 weights into float64.
    lam, step, momentum = float(lam), float(step), float(momentum)
    W = np.zeros((X.shape[1], int(y.max()) + 1), X.dtype)
    b, rng = np.zeros(W.shape[1], X.dtype), np.random.default_rng(seed)
    W, b, history = descend(
        loss, W, b, X, y, lam, step, epochs, batch_size, momentum, rng, watch
    )
    require_descent(partial(objective, loss, lam=lam), W, b, X, y, step)
    return W, b, history
