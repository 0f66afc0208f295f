"""Linear classifiers.

The time to fit and predict. "Converged" is our estimator's mean test accuracy over three seeds,
after 100 epochs or four times its usual number, whichever is more. The first peer is the quickest
of `LogisticRegression`, `LinearSVC` and averaged `SGDClassifier` to come within 0.5 points of that,
after a `StandardScaler`, with the penalty that our softmax chose. It gets the data in float32,
which is quickest for it, and ours gets the original bytes or float64. It is stopped at the first
iteration limit that is enough, which no user could know beforehand. "Fewest epochs" gives our
estimator the same advantage, and "defaults" gives it none. Limits rise by about a third at a time.
Where one epoch is enough, much of the credit goes to the linear discriminant from which we start.

On a small set, a few test samples decide which limit is enough. So each is halved in 30 ways, with
limits and a peer for each. The time is that of all 30, and the accuracies are means.

A peer with empty brackets is what a user would run: `StandardScaler`, then scikit-learn's
counterpart, all at their defaults. For time's sake, `LogisticRegression()` is left out on the
60,000 images, and `LinearSVC` in any form above a million entries. Sizes are samples × features.
"""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean
from timeit import repeat
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.data import full_fashion
from benchmarks.harness import Call, Job
from classbook.arrays import Array
from classbook.datasets import load_digits, load_fashion, load_wine
from classbook.estimators import LinearSVM, SoftmaxClassifier

ORDER = 20
WAYS = 30  # In which a small set is halved.
SHORT = 0.005 + 1e-9  # Half a point, whichever way it rounds.
LIMITS = [1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50, 70, 100, 150, 250]

Split = tuple[Array, Array, Array, Array]  # Samples, labels, queries, their labels.


def halves(X: Array, y: Array, ways: int) -> list[Split]:
    cut = partial(train_test_split, X, y, test_size=0.5, stratify=y)
    parts = (cut(random_state=seed) for seed in range(ways))
    return [(X, y, Q, truth) for X, Q, y, truth in parts]


def accuracy(model: Any, split: Split) -> float:
    X, y, Q, truth = split
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return float(np.mean(model.fit(X, y).predict(Q) == truth))


class Ladder:
    """One model at rising iteration limits. Each limit is tried once, when first needed."""

    def __init__(self, make: Callable[[int], Any], split: Split) -> None:
        self.make, self.split = make, split
        self.tried: dict[int, tuple[float, float]] = {}

    def call(self, limit: int) -> Call:
        return lambda: accuracy(self.make(limit), self.split)

    def climb(self, goal: float, patience: float = np.inf) -> tuple[float, int]:
        """(seconds, limit) for the least limit that is enough: infinite if none is in time."""
        for limit in LIMITS:
            if limit not in self.tried:
                start = time.perf_counter()
                self.tried[limit] = self.call(limit)(), time.perf_counter() - start
            score, seconds = self.tried[limit]
            if score >= goal:
                return seconds, limit
            if seconds > patience:
                break
        return np.inf, LIMITS[-1]


def peers(split: Split) -> dict[str, Ladder]:
    X, y, Q, truth = split
    lam = SoftmaxClassifier(random_state=0).fit(X, y).lam_
    single = X.astype(np.float32), y, Q.astype(np.float32), truth
    C = 1 / (2 * lam * len(X))
    models = [
        LogisticRegression(C=C),
        SGDClassifier(alpha=2 * lam, average=True, tol=None, n_jobs=-1, random_state=0),
    ]
    if X.size < 10**6:
        models.append(LinearSVC(C=C, random_state=0))

    def limited(model: Any, limit: int) -> Any:
        return make_pipeline(StandardScaler(), model.set_params(max_iter=limit))

    return {type(m).__name__: Ladder(partial(limited, m), single) for m in models}


def quickest(ladders: dict[str, Ladder], goal: float) -> tuple[str, int, Call]:
    """The name, limit and call of the first peer to get there, or of the one that gets nearest."""
    patience, times = np.inf, {}
    for name, ladder in ladders.items():
        seconds, limit = ladder.climb(goal, patience)
        if seconds < np.inf:
            times[name, limit] = min(repeat(ladder.call(limit), number=1, repeat=3))
            patience = min(patience, 2 * seconds)
    if times:
        name, limit = min(times, key=lambda key: times[key])
    else:
        scores = {(n, k): r[0] for n in ladders for k, r in ladders[n].tried.items()}
        name, limit = max(scores, key=lambda key: scores[key])
    return name, limit, ladders[name].call(limit)


def usual(kind: type, splits: list[Split]) -> dict[str, Call]:
    """The counterpart at its defaults, unless it would take too long."""
    peer, most = (
        (LinearSVC, 10**6) if kind is LinearSVM else (LogisticRegression, 10**7)
    )
    if splits[0][0].size >= most:
        return {}
    model = make_pipeline(StandardScaler(), peer())
    return {f"{peer.__name__}()": mean(partial(accuracy, model, s) for s in splits)}


def converged(kind: type, split: Split) -> float:
    epochs = max(100, 4 * kind(random_state=0).fit(*split[:2]).n_iter_)
    return fmean(accuracy(kind(epochs=epochs, random_state=s), split) for s in range(3))


def mean(calls: Iterable[Call]) -> Call:
    kept = list(calls)
    return lambda: fmean(call() for call in kept)


def span(numbers: Sequence[int]) -> str:
    low, high = min(numbers), max(numbers)
    return f"{low}" if low == high else f"{low} to {high}"


def near(best: float, ours: float, theirs: float) -> str:
    verdict = "" if ours >= best - SHORT else ": ours falls short"
    return f"{ours:.1%} and {theirs:.1%}, converged {best:.1%}{verdict}"


def contest(name: str, splits: list[Split]) -> Iterator[Job]:
    n, d = splits[0][0].shape
    rivals = [peers(split) for split in splits]
    for kind in (SoftmaxClassifier, LinearSVM):
        make = partial(kind, None, None, random_state=0)
        best = [converged(kind, split) for split in splits]
        goals = [score - SHORT for score in best]
        names, limits, calls = zip(*map(quickest, rivals, goals), strict=True)
        peer = {f"{' or '.join(sorted(set(names)))}, limit {span(limits)}": mean(calls)}
        ladders = [Ladder(make, split) for split in splits]
        epochs = [limit for _, limit in map(Ladder.climb, ladders, goals)]
        fewest = mean(map(Ladder.call, ladders, epochs))
        defaults = mean(partial(accuracy, make(), split) for split in splits)
        title = f"`{kind.__name__}`, {name}, {n:,} × {d}"
        compare = partial(near, fmean(best))
        yield Job(f"{title}, fewest epochs ({span(epochs)})", fewest, peer, compare, 5)
        yield Job(f"{title}, defaults", defaults, peer | usual(kind, splits), compare)


def synthetic(n: int, d: int, C: int, informative: int, redundant: int) -> list[Split]:
    X, y = make_classification(
        2 * n,
        d,
        n_informative=informative,
        n_redundant=redundant,
        n_classes=C,
        random_state=0,
    )
    return halves(X, y, 1)


def jobs() -> Iterator[Job]:
    bundled, tumours = load_fashion(), load_breast_cancer()
    # The full set's queries are the bundled test images.
    yield from contest("images", [(*full_fashion(), bundled[3])])
    yield from contest("bundled images", [bundled])
    yield from contest("synthetic, 8 classes", synthetic(20_000, 100, 8, 30, 40))
    yield from contest("synthetic, 2 classes", synthetic(100_000, 20, 2, 10, 0))
    yield from contest("digits", halves(*load_digits(), WAYS))
    yield from contest("tumours", halves(tumours.data, tumours.target, WAYS))
    yield from contest("wine", halves(*load_wine(), WAYS))
