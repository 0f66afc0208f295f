"""What every estimator shares: validation, the mapping of labels, and prediction in blocks."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from classbook.arrays import Array
from classbook.blocks import blocks
from classbook.inputs import (
    as_numbers,
    require_flat,
    require_labeled,
    require_lengths,
    require_measurable,
    require_table,
)


class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass writes `_fit` and `_predict`, which see clean arrays and labels 0, …, C − 1."""

    #: The dtype in which samples reach `_fit` and `_predict`. None keeps the user's own.
    _dtype: ClassVar[type | None] = np.float64
    #: False for a method that depends on the origin by definition.
    _shift_invariant: ClassVar[bool] = True
    #: False for a method that codes all queries jointly. `_predict` then gets them all at once.
    _independent_queries: ClassVar[bool] = True
    #: The checks of scikit-learn's `check_estimator` that cannot hold, each with its reason.
    _expected_failed_checks: ClassVar[dict[str, str]] = {}

    def _fit(self, X: Array, y: Array) -> None:
        """Check the parameters and learn. X may be the user's own array: never write to it."""
        raise NotImplementedError

    def _predict(self, Q: Array) -> Array:
        """The number of each query's class."""
        raise NotImplementedError

    def _block_rows(self) -> int:
        """How many queries `_predict` may be given at once."""
        return max(1, 2**22 // (self.n_features_in_ + len(self.classes_)))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from samples X, (n, d), and their labels y, (n,)."""
        self._fitted = False  # A fit that fails must not leave half of a model in use.
        samples = self._samples(X, reset=True)
        require_measurable(samples)
        self.classes_, codes = self._numbered(y, samples)
        self._fit(self._cast(samples), codes)
        self._fitted = True
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The predicted label of each row of X."""
        return self._answer(lambda Q: self.classes_[self._predict(Q)], X)

    def _answer(self, work: Callable[[Array], Array], X: ArrayLike) -> Array:
        """Validate the queries X, and stack work(Q) over blocks Q, so that memory is bounded."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        Q = self._samples(X, reset=False)
        if not self._shift_invariant:
            require_lengths(Q)
        most = self._block_rows() if self._independent_queries else len(Q)
        answers = [work(self._cast(Q[rows])) for rows in blocks(len(Q), 1, most)]
        return answers[0] if len(answers) == 1 else np.concatenate(answers)

    def _samples(self, X: Any, reset: bool) -> Array:
        """X as rows of numbers. A fit, which passes reset=True, notes their width and names."""
        # scikit-learn's checks take longer than a small job, and a plain array needs none.
        if _plain(X, 2, "buif") and not hasattr(self, "feature_names_in_"):
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return as_numbers("X", X)
        require_flat("X", _shape(X))
        if np.ma.is_masked(X):  # scikit-learn would use the values under the mask.
            X = X.astype(float).filled(np.nan)
        try:
            A = validate_data(self, X, reset=reset, ensure_all_finite=False)
        except (TypeError, ValueError):
            require_table("X", X)
            raise
        return as_numbers("X", A, getattr(X, "columns", None))

    def _numbered(self, y: Any, X: Array) -> tuple[Array, Array]:
        """The classes in sorted order, and the number of each sample's class."""
        if not (_plain(y, 1, "biuU") and len(y) == len(X)):
            require_labeled(y)
            y = column_or_1d(y, warn=True)
            check_consistent_length(X, y)
            assert_all_finite(y, input_name="y")
            check_classification_targets(y)
        if y.dtype.kind in "iu" and y.min() >= 0 and y.max() < len(y):
            # Small whole numbers are counted far sooner than they are sorted.
            present = np.bincount(y.astype(np.intp, copy=False)) > 0
            return np.flatnonzero(present).astype(y.dtype), (present.cumsum() - 1)[y]
        classes = np.unique(y)
        return classes, np.searchsorted(classes, y)

    def _cast(self, X: Array) -> Array:
        return np.asarray(X, dtype=self._dtype)

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "_fitted", False)


def _plain(A: object, ndim: int, kinds: str) -> bool:
    """Is A a numpy array, not empty, with so many axes and one of these kinds of dtype?"""
    return (
        type(A) is np.ndarray
        and A.ndim == ndim
        and A.size > 0
        and A.dtype.kind in kinds
    )


def _shape(X: Any) -> tuple[int, ...]:
    """The shape of an array or of nested lists, without converting all of it."""
    if isinstance(X, list | tuple) and X:
        return (len(X), *np.shape(X[0]))
    return getattr(X, "shape", ())
