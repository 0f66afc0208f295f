"""The sparse-representation classifier."""

from classbook.arrays import Array
from classbook.estimators.representation import ResidualClassifier
from classbook.estimators.threads import own_threads
from classbook.inputs import require_positive
from classbook.lasso import sparse_codes
from classbook.residuals import class_residuals, unit_rows


class SRC(ResidualClassifier):
    """Code each query by min ½‖q − Xᵀz‖² + lam ‖z‖₁, and take the least class residual.

    Samples and queries are first scaled to unit length, and `codes` and `residuals`
    refer to the scaled rows. So `lam` has no unit, and from 1 upwards every code is zero.
    """

    _dtype = None

    def __init__(self, lam: float = 0.01) -> None:
        self.lam = lam

    def _fit(self, X: Array, y: Array) -> None:
        require_positive("lam", self.lam)
        super()._fit(X, y)
        self._atoms = unit_rows(X)

    def _codes(self, Q: Array) -> Array:
        return self._solve(unit_rows(Q)).T

    def _residuals(self, Q: Array) -> Array:
        units = unit_rows(Q)
        return class_residuals(units, self._atoms, self._y, self._solve(units))

    def _solve(self, units: Array) -> Array:
        with own_threads():
            return sparse_codes(units, self._atoms, self.lam)
