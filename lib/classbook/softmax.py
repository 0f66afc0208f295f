"""Softmax and the cross-entropy loss (chapters 8 and 9)."""

import numpy as np

from classbook.arrays import Array
from classbook.inputs import as_scores, as_scores_and_labels


def exponentials(S: Array) -> tuple[Array, Array, Array]:
    """Each row's maximum m, E = exp(S − m), and rest = Σₖ E[:, k] − 1.

    S and E are (N, C). m and rest are (N, 1).
    """
    top = np.arange(len(S)), S.argmax(axis=1)
    m = S[top][:, None]
    E = S - m
    np.exp(E, out=E)
    # The maximum's term is exactly 1, and would round away a tiny rest.
    E[top] = 0
    rest = np.einsum("ik->i", E)[:, None]
    E[top] = 1
    return m, E, rest


# A gap too wide for a float becomes −inf, whose exponential is the right 0.
@np.errstate(over="ignore", under="ignore")
def softmax(scores: Array) -> Array:
    """a[j] = exp(s[j]) / Σₖ exp(s[k]), along the last axis."""
    S = as_scores(scores)
    _, E, rest = exponentials(S.reshape(-1, S.shape[-1]))
    E /= 1 + rest
    return E.reshape(S.shape)


@np.errstate(over="ignore", under="ignore")
def log_softmax(scores: Array) -> Array:
    """log a[j] = (s[j] − m) − log(1 + rest), along the last axis."""
    S = as_scores(scores)
    rows = S.reshape(-1, S.shape[-1])
    m, E, rest = exponentials(rows)
    log_A = np.subtract(rows, m, out=E)
    log_A -= np.log1p(rest)
    return log_A.reshape(S.shape)


@np.errstate(over="ignore", under="ignore")
def cross_entropy(scores: Array, y: Array, check: bool = True) -> tuple[float, Array]:
    """L = the mean of −log A[i, y[i]], and G = ∂L/∂S = (A − Y) / N.

    scores and G are (N, C). y is (N,), and holds class numbers.
    """
    S, y = as_scores_and_labels(scores, y, check)
    N = len(S)
    right = np.arange(N), y
    m, s = S.max(axis=1), S[right]
    E = S - m[:, None]
    np.exp(E, out=E)
    E[right] = 0
    own, others = np.exp(s - m), E.sum(axis=1)
    # Halved first and divided before the sum, nothing overflows unless L does.
    halves = m / 2 - s / 2 + np.log1p(own - 1 + others) / 2
    loss = 2 * float((halves.astype(float) / N).sum())
    # a − 1 would cancel when a is near 1. It equals minus the sum of the others.
    E[right] = -others
    E *= 1 / N / (own + others)[:, None]
    return loss, E
