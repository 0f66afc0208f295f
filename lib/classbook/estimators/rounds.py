"""The default training of a linear classifier: rounds of SGD, each set up from the last.

Chapter 10 gives the reasons for the rules. Their constants were set by trial.
"""

from collections.abc import Callable
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from classbook.arrays import Array
from classbook.estimators.conditioning import Spread, some_rows
from classbook.estimators.discriminant import Discriminant
from classbook.estimators.flatness import needs_all_directions
from classbook.estimators.measuring import Model, Sample
from classbook.sgd import Loss, descend

ROUNDS = 8  # At most. Each is twice as long as the one before.
STEPS = 16  # A first round needs no more, however many samples there are.
FALL = 1.3  # Training goes on while lam falls by more than this factor.
RISE = 4  # lam never exceeds the first guess by more than this factor.


class Recipe(NamedTuple):
    """A loss, and the constants of its defaults."""

    loss: Loss
    #: The first guess at lam, in units of the data's breadth / n.
    strength: float
    #: How sharply the loss is taken to bend as a score moves, for each unit of mean pull.
    curvature: float
    #: What each determined weight counts for when lam is revised.
    credit: float
    #: The scores' usual root mean square. A start with larger ones is first shrunk to it.
    reach: float

    def guess(self, spread: Spread, n: int) -> float:
        """The lam to use before anything is known of the labels."""
        return self.strength * spread.breadth / n


class Rounds:
    """Trains on centred samples Z. `lam` and `step` are those of the latest round."""

    def __init__(
        self,
        recipe: Recipe,
        Z: Array,
        y: Array,
        variances: Array,
        batch_size: int,
        momentum: float,
        seed: int,
    ) -> None:
        self.recipe, self.Z, self.y = recipe, Z, y
        self.batch_size, self.momentum = batch_size, momentum
        self.rng = np.random.default_rng(seed)
        self.n, self.batches = len(Z), ceil(len(Z) / batch_size)
        complete = needs_all_directions(Z, y, self.rng)
        self.spread = Spread(Z, variances, complete, self.rng)
        self.discriminant = Discriminant(Z, y, self.spread)
        self.rivals = len(self.discriminant.means) - 1
        self.guess = self.discriminant.ease * recipe.guess(self.spread, self.n)
        self.sample = self._draw(max(500, 30 * self.rivals))

    def run(
        self,
        lam: float | None,
        epochs: int | None,
        watch: Callable[[Array, Array], object],
    ) -> tuple[Array, Array, list[float]]:
        """W, b, and each epoch's mean objective. A `lam` or `epochs` that is given is kept."""
        self.lam = self.guess if lam is None else float(lam)
        model, history = self._start(), list[float]()
        length = ceil(min(max(8, 0.2 * sqrt(self.n)), STEPS) / self.batches)
        budget = epochs or length * (2**ROUNDS - 1)
        gain, caution = np.inf, 1.0
        while (left := budget - len(history)) > 0:
            settled = self._settled(model, self.spread.variances)
            determined = self.rivals * float(settled.sum())
            revised = self._revised(model, determined) if lam is None else self.lam
            slight = self._slight(model, determined)
            falling = FALL * revised < self.lam
            if epochs is None and gain < slight and not falling:
                break
            # The smaller the gains that matter, the more rows it takes to measure them.
            if len(self.sample.y) < min(self.n, 10 / slight):
                self.sample = self._draw(20 / slight)
                model = self.sample.measure(model.W, model.b)
            if falling:
                # The weights will grow and ask for less again, so go twice as far at once.
                self.lam = revised * max(revised / self.lam, 1 / 3)
                model = self.sample.rescaled(model, self.lam)
            else:
                self.lam = revised
            count = length if left >= 2 * length else left
            while True:
                W, b, curve = self._round(model, count, caution, watch)
                new = self.sample.measure(W, b)
                gain = model.objective(self.lam) - new.objective(self.lam)
                if gain > -slight / 3:
                    break
                # The round did harm, so it is run again with shorter steps.
                caution *= 3
            model, history, length = new, history + curve, 2 * length
        return model.W, model.b, history

    def _draw(self, size: float) -> Sample:
        rows = some_rows(self.n, size, self.rng)
        return Sample(self.Z[rows], self.y[rows], self.recipe.loss)

    def _start(self) -> Model:
        W, b = self.discriminant.weights(self.sample.Z, self.sample.y)
        S, reach = self.sample.scores(W, b), self.recipe.reach
        scale = reach / max(sqrt(np.vdot(S.T, S.T) / S.size), reach)
        model = self.sample.measure(scale * W, scale * b, scale * S)
        return self.sample.rescaled(model, self.lam)

    def _settled(self, model: Model, variances: Array) -> Array:
        """How far the data settles each direction: the loss's share of its curvature."""
        bends = self.recipe.curvature * model.pull / self.rivals * variances
        return bends / (bends + 2 * self.lam)

    def _revised(self, model: Model, determined: float) -> float:
        """The lam that expects the determined weights to be of the size that they are."""
        if not model.square:
            return self.lam
        # The second term errs towards a strong penalty where there are few samples to go by.
        count = self.recipe.credit * determined + 15 * min(1, 300 / self.n)
        square = min(max(model.square, self._held_back(model)), 10 * model.square)
        return min(count / (2 * self.n * square), RISE * self.guess)

    def _held_back(self, model: Model) -> float:
        """ΣW², with each direction weighed by how far the penalty holds it back."""
        if not self.spread.complete:
            return 0.0
        settled = self._settled(model, self.spread.along)
        held, parts = 1 - settled, self.spread.U.T @ model.W
        overlap = held @ settled
        weighed = held @ np.vecdot(parts, parts) * settled.sum()
        return float(weighed / overlap) if overlap else 0.0

    def _slight(self, model: Model, determined: float) -> float:
        """The gain in the objective that is too small to be worth another round."""
        # Directions that were not evened out settle slowly, so smaller gains count.
        tolerance = 0.2 if self.spread.complete else 0.08
        # Fitting the noise lowers the loss by about 1 / 2n for each determined weight.
        return (tolerance * determined + 6) / (2 * self.n) + 0.005 * model.loss

    def _round(
        self,
        model: Model,
        epochs: int,
        caution: float,
        watch: Callable[[Array, Array], object],
    ) -> tuple[Array, Array, list[float]]:
        curvature = caution * self.recipe.curvature * model.pull
        # The penalty curves by 2 lam. It is counted eight times over, since the loss is flatter
        # than `curvature` in most directions.
        precondition, size = self.spread.preconditioner(16 * self.lam / curvature)
        # One term keeps the step stable. The other tames the minibatches' noise, which tells
        # most where few classes share the curvature.
        shake = 3 * size * self.batches / self.n + 0.5 / self.rivals
        noise = shake * (1 - 1 / self.batches) / (1 - self.momentum)
        self.step = 1 / (curvature * (0.9 / (1 + self.momentum) + noise))
        problem = self.recipe.loss, model.W, model.b, self.Z, self.y, self.lam
        pace = self.step, epochs, self.batch_size, self.momentum
        return descend(*problem, *pace, self.rng, watch, precondition)
