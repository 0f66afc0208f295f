"""The linear classifiers of Part II, trained by minibatch SGD."""

from collections.abc import Callable
from functools import partial
from math import ceil, sqrt

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from tqdm import tqdm

from classbook.arrays import Array
from classbook.blocks import CACHE
from classbook.estimators.base import Classifier
from classbook.estimators.conditioning import Spread
from classbook.estimators.flatness import CHEAP
from classbook.estimators.rounds import STEPS, Recipe, Rounds
from classbook.estimators.standardizing import centered
from classbook.hinge import hinge_loss
from classbook.inputs import require_between, require_count
from classbook.sgd import train
from classbook.softmax import cross_entropy, log_softmax, softmax

LARGE = 2**20  # From this many entries on, training is in float32.
BATCH = 512


class LinearClassifier(Classifier):
    """Scores XW + b, with the W and b that minimise the mean loss + lam · ΣW².

    Parameters
    ----------
    lam
        The penalty's strength. By default it is guessed from the data's spread. Unless `step` is
        given, it is then revised during training, and falls if the labels turn out to be clean.
    step
        The first step size, which falls linearly to zero. If it is given, training is chapter
        7's, from W = 0. By default it starts from a linear discriminant and goes in rounds, with
        a step size for each direction that follows the curvature.
    epochs
        Passes over the data. By default, until a round gains too little to matter. With a given
        `step`, the default is enough for 6√n steps, and at least 100.
    batch_size
        The most samples in a minibatch. By default 512. Unless `step` is given, it is more where
        samples are many and features are few.
    momentum
        As in `classbook.sgd.train`.
    standardize
        Whether `lam` and `step` act on standardised features, or on merely centred ones, which
        have the same best W as the raw ones. Either way `coef_` is in the input's units.
    dtype
        Of the training. By default float32 for a million standardised entries or more, and else
        float64. Ask for "float64" to get the same predictions on every processor.
    random_state
        Seeds the order of the samples, and the choice of those on which the defaults are measured.
    verbose
        Whether to show a progress bar.

    Attributes
    ----------
    coef_, intercept_
        Wᵀ, (C, d), and b, (C,). With two classes, the second's minus the first's: (1, d) and (1,).
    loss_curve_
        The mean objective over each epoch's minibatches, with the lam of that epoch.
    lam_, step_, n_iter_
        The last round's penalty and first step size, and the number of epochs in all.
    """

    _dtype = None

    def __init__(
        self,
        lam: float | None = None,
        step: float | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        momentum: float = 0.6,
        standardize: bool = True,
        dtype: type | str | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        self.lam = lam
        self.step = step
        self.epochs = epochs
        self.batch_size = batch_size
        self.momentum = momentum
        self.standardize = standardize
        self.dtype = dtype
        self.random_state = random_state
        self.verbose = verbose

    def _recipe(self, C: int) -> Recipe:
        raise NotImplementedError

    def decision_function(self, X: ArrayLike) -> Array:
        """The scores, (N, C). With two classes, the second's minus the first's, (N,)."""
        S = self._answer(self._decisions, X)
        return S[:, 0] if S.shape[1] == 1 else S

    def _fit(self, X: Array, y: Array) -> None:
        C = len(self.classes_)
        if C < 2:
            raise ValueError("y holds 1 class, but a border needs at least two.")
        self._check_settings()
        Z, mean, factor, variances = centered(X, self.standardize, self._precision(X))
        if self.verbose:
            with tqdm(total=self.epochs, unit="epoch") as bar:
                W, b = self._train(Z, y, variances, lambda W, b: bar.update())
        else:
            W, b = self._train(Z, y, variances, lambda W, b: None)
        W = W * factor[:, None]
        b = b - mean @ W
        if C == 2:
            W, b = np.diff(W), np.diff(b)
        self.coef_, self.intercept_ = W.T, b
        self.n_iter_ = len(self.loss_curve_)

    def _check_settings(self) -> None:
        require_between("momentum", self.momentum, top=1)
        if self.lam is not None:
            require_between("lam", self.lam)
        for name in ("epochs", "batch_size"):
            if (count := getattr(self, name)) is not None:
                require_count(name, count)

    def _usual_batch(self, Z: Array) -> int:
        """Enough rows to outweigh a step's fixed cost, if the samples can spare them."""
        work = Z.shape[1] + 10 * len(self.classes_)
        roomy = min(len(Z) // STEPS, 200_000 // work)
        return max(BATCH, roomy) if self.step is None else BATCH

    def _precision(self, X: Array) -> type:
        if self.dtype is None:
            return np.float32 if self.standardize and X.size >= LARGE else np.float64
        if self.dtype not in ("float32", "float64", np.float32, np.float64, float):
            raise ValueError(
                f"dtype must be 'float32' or 'float64', not {self.dtype!r}."
            )
        return np.dtype(self.dtype).type

    def _train(
        self,
        Z: Array,
        y: Array,
        variances: Array,
        watch: Callable[[Array, Array], object],
    ) -> tuple[Array, Array]:
        """W and b for the centred samples Z. Records the history and the settings used."""
        recipe, n = self._recipe(len(self.classes_)), len(Z)
        seed = _seed(self.random_state)
        size, momentum = self.batch_size or self._usual_batch(Z), float(self.momentum)
        if self.step is None:
            rounds = Rounds(recipe, Z, y, variances, size, momentum, seed)
            W, b, self.loss_curve_ = rounds.run(self.lam, self.epochs, watch)
            self.lam_, self.step_ = rounds.lam, rounds.step
            return W, b
        if (lam := self.lam) is None:
            spread = Spread(Z, variances, Z.shape[1] <= CHEAP, np.random.default_rng(0))
            lam = recipe.guess(spread, n)
        epochs = self.epochs or ceil(max(100, 6 * sqrt(n)) / ceil(n / size))
        W, b, self.loss_curve_ = train(
            recipe.loss, Z, y, lam, self.step, epochs, size, momentum, seed, watch
        )
        self.lam_, self.step_ = float(lam), float(self.step)
        return W, b

    def _block_rows(self) -> int:
        # A block that stays in the cache is converted and multiplied twice as fast.
        in_cache = 2 * CACHE // (self.n_features_in_ + len(self.classes_))
        return min(max(in_cache, 32), super()._block_rows())

    def _decisions(self, Q: Array) -> Array:
        return Q.astype(float, copy=False) @ self.coef_.T + self.intercept_

    def _scores(self, Q: Array) -> Array:
        S = self._decisions(Q)
        return np.hstack([np.zeros_like(S), S]) if len(self.coef_) == 1 else S

    def _predict(self, Q: Array) -> Array:
        S = self._decisions(Q)
        return (S[:, 0] > 0).astype(int) if S.shape[1] == 1 else S.argmax(axis=1)


def _seed(random_state: int | np.random.RandomState | None) -> int:
    """A whole number is its own seed: making a RandomState of it costs as much as three steps."""
    if isinstance(random_state, int | np.integer) and random_state >= 0:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


class LinearSVM(LinearClassifier):
    """The multiclass hinge loss of chapter 6, with margin 1. See `LinearClassifier`."""

    def _recipe(self, C: int) -> Recipe:
        # The hinge's gradient grows with the wrong classes, and its kinks make it settle slowly.
        return Recipe(
            partial(hinge_loss, check=False),
            strength=0.4 * sqrt(C - 1),
            curvature=3,
            credit=0.35 * (C - 1) ** 0.4,
            reach=1.2,
        )


class SoftmaxClassifier(LinearClassifier):
    """The cross-entropy loss of chapter 8. See `LinearClassifier`."""

    def predict_proba(self, X: ArrayLike) -> Array:
        """Each class's probability, (N, C), in the order of `classes_`."""
        return self._answer(lambda Q: softmax(self._scores(Q)), X)

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """The logarithms of the probabilities, finite even where those round to 0."""
        return self._answer(lambda Q: log_softmax(self._scores(Q)), X)

    def _recipe(self, C: int) -> Recipe:
        return Recipe(
            partial(cross_entropy, check=False),
            strength=0.05,
            curvature=1,
            credit=0.8,
            reach=3.3,
        )
