"""Refuse input that a formula has no answer for, with a message that names the cause."""

from collections.abc import Sized
from datetime import date, time, timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from classbook.arrays import Array
from classbook.blocks import sweep

LARGEST = 1e150  # Sums of squares stay well inside float64, which ends near 1e308.


def as_numbers(name: str, values: ArrayLike, columns: Any = None) -> Array:
    """An array of finite real numbers that can be squared. Its dtype is kept.

    `columns` holds the features' names, for the message.
    """
    try:
        A = np.asarray(values)
        A = A.astype(float) if A.dtype == object else A
    except (TypeError, ValueError):
        require_table(name, values)
        raise
    if A.dtype.kind not in "buif":
        require_table(name, values)
        raise ValueError(f"{name} must hold real numbers, but its dtype is {A.dtype}.")
    if A.size == 0:
        raise ValueError(f"{name} is empty: its shape is {A.shape}.")
    if A.dtype.kind != "f" or within_range(A):
        return A
    bad = ~np.isfinite(A)
    if not bad.any():
        raise ValueError(
            f"{name} reaches {np.abs(A).max():.3g}. Rescale it to within ±{LARGEST:g}."
        )
    first = np.unravel_index(bad.argmax(), A.shape)
    raise ValueError(
        f"{name} contains {'NaN' if np.isnan(A[first]) else 'infinity'} "
        f"at {place(first, columns)}. Fill in or drop the entries that are "
        f"missing or infinite: {bad.sum():,} in all."
    )


def within_range(A: Array) -> bool:
    """Are all these floats within ±LARGEST? NaN is not."""
    rows = np.atleast_1d(A.T if A.flags.f_contiguous else A)

    def block_is(part: slice) -> bool:
        block = rows[part]
        return float(block.min()) >= -LARGEST and float(block.max()) <= LARGEST

    return all(sweep(block_is, rows))


def place(index: tuple[Any, ...], columns: Any) -> str:
    """An entry's position, counted from 0, in words."""
    if len(index) != 2:
        return f"index {[int(i) for i in index]}"
    row, j = map(int, index)
    return f"row {row}, column {j if columns is None else list(columns)[j]!r}"


def require_table(name: str, values: Any) -> None:
    """Say why values did not convert to numbers: ragged rows, text, a date or a gap."""
    if isinstance(values, list | tuple):
        sizes = [len(row) if isinstance(row, Sized) else 1 for row in values]
        for row, size in enumerate(sizes):
            if size != sizes[0]:
                raise ValueError(
                    f"The rows of {name} differ in length: row 0 has {sizes[0]} "
                    f"entries and row {row} has {size}. Give each the same features."
                ) from None
    table = np.asarray(values)
    if table.dtype.kind not in "OUMm" or table.ndim != 2:
        return
    for row, entries in enumerate(table):
        cells = entries.astype(object)
        if converts(cells):
            continue
        j = next(j for j in range(len(cells)) if not converts(cells[j : j + 1]))
        if isinstance(entry := cells[j], str):
            what = f"the string {entry!r}"
            cure = "Correct it, drop the column, or encode it with pandas.get_dummies"
        elif isinstance(entry, list | tuple | np.ndarray):
            what, cure = "a whole array", "Give each number a column, as np.stack does"
        elif is_missing(entry):
            what, cure = "a missing value", "Fill in or drop such entries"
        elif isinstance(entry, date | time | timedelta):
            what = f"the date or time {entry}"
            cure = "Drop the column, or turn it into a number, such as of days"
        else:
            return
        where = place((row, j), getattr(values, "columns", None))
        raise ValueError(
            f"{name} must hold real numbers, but has {what} at {where}. {cure}."
        ) from None


def converts(cells: Array) -> bool:
    """Can numpy turn all these objects into floats?"""
    try:
        cells.astype(float)
    except (TypeError, ValueError):
        return False
    return True


def is_missing(entry: object) -> bool:
    """True for None, NaN and pandas' NA, which cannot even say whether it equals itself."""
    return entry is None or str(entry != entry) in ("True", "<NA>")


def require_labeled(y: ArrayLike) -> None:
    """Refuse a missing label, which numpy would make the text "nan" in a list of strings."""
    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    check = np.vectorize(is_missing, [bool]) if labels.dtype == object else None
    with np.errstate(invalid="ignore"):
        missing = np.flatnonzero(check(labels) if check else labels != labels)
    if labels.ndim and len(missing):
        raise ValueError(
            f"y has a missing label (NaN or None) at row {missing[0]}. "
            f"Drop the samples that have no label: {len(missing):,} in all."
        )


def require_measurable(X: Array) -> None:
    """Refuse samples whose differences float64 loses: its squares underflow, or it rounds them."""
    if X.dtype.kind in "iu" and max(int(X[0].max()), -int(X[0].min())) > 2**52:
        low, high = X.min(axis=0), X.max(axis=0)
        blurred = (low < high) & (high.astype(float) - low < 1e-9 * abs(1.0 * low))
        if (blurred := blurred & (abs(1.0 * X[0]) > 2**52)).any():
            raise ValueError(
                f"The integers in column {blurred.argmax()} of X are so large that float64 "
                "would blur their differences. Subtract the column's least value first."
            )
    may_be = X.dtype.kind == "f" and float(np.abs(X[0]).max()) < 1 / LARGEST
    if may_be and 0 < max(float(X.max()), -float(X.min())) < 1 / LARGEST:
        raise ValueError(
            f"All of X is within ±{1 / LARGEST:.0e}. Rescale it to larger values."
        )


def require_lengths(Q: Array) -> None:
    """Refuse a row that is not zero, but whose squared length underflows."""
    if Q.dtype.kind == "f" and Q.itemsize >= 8:
        faint = np.vecdot(Q, Q) < LARGEST**-2
        if faint.any() and (faint := faint & Q.any(axis=1)).any():
            raise ValueError(
                f"Row {faint.argmax()} of X is within ±{1 / LARGEST:.0e}, but not zero. "
                "Rescale it to larger values."
            )


def require_flat(name: str, shape: tuple[int, ...]) -> None:
    """Refuse a stack of images where rows are wanted."""
    if len(shape) > 2:
        raise ValueError(
            f"{name} has shape {shape}, but each sample must be one row. "
            f"Flatten the images with {name}.reshape(len({name}), -1)."
        )


def as_rows(name: str, values: ArrayLike, width: int | None = None) -> Array:
    """A matrix of numbers with one sample a row, and `width` features if that is given."""
    A = as_numbers(name, values)
    require_flat(name, A.shape)
    if A.ndim < 2:
        raise ValueError(
            f"{name} has shape {A.shape}, but must be 2-D, one sample a row. Use "
            f"{name}.reshape(1, -1) for one sample, or {name}.reshape(-1, 1) for one feature."
        )
    if width is not None and A.shape[1] != width:
        raise ValueError(f"{name} has {A.shape[1]} features, but X has {width}.")
    return A


def as_pair(Q: ArrayLike, X: ArrayLike) -> tuple[Array, Array]:
    """Queries and samples as matrices of the same width."""
    samples = as_rows("X", X)
    return as_rows("Q", Q, samples.shape[1]), samples


def as_images(values: ArrayLike) -> Array:
    """A stack of greyscale images, (n, height, width)."""
    images = as_numbers("images", values)
    if images.ndim != 3:
        raise ValueError(
            f"images has shape {images.shape}, but must be (n, height, width). Use "
            "X.reshape(-1, height, width) for rows of pixels, or image[None] for one image."
        )
    return images


def as_labels(y: ArrayLike, n: int) -> Array:
    """One label for each of n samples."""
    labels = np.asarray(y)
    if labels.shape != (n,):
        raise ValueError(
            f"y has shape {labels.shape}, but must be ({n},): one label a sample."
        )
    if labels.dtype.kind not in "iu":
        require_labeled(y)
    return labels


def require_count(
    name: str, value: object, n_samples: int | None = None, least: int = 1
) -> None:
    """Refuse all but a whole number from `least` up to `n_samples`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(
            f"{name} must be a whole number, at least {least}, but is {value!r}."
        )
    if n_samples is not None and int(value) > n_samples:
        raise ValueError(
            f"{name} = {value} is more than the samples allow: {n_samples = }."
        )


def require_metric(metric: object) -> None:
    """Refuse all but the two metrics of the book."""
    if metric not in ("l1", "l2"):
        raise ValueError(f"metric must be 'l1' or 'l2', but is {metric!r}.")


def as_scores(scores: ArrayLike) -> Array:
    """Finite scores of any size, classes last: float32 if so given, and else float64."""
    S = np.asarray(scores)
    if S.dtype.kind not in "buif":
        raise ValueError(f"scores must hold real numbers, but its dtype is {S.dtype}.")
    if S.ndim == 0 or S.size == 0:
        raise ValueError(
            f"scores has shape {S.shape}, but must not be empty or a bare number: "
            "its last axis holds a score for each class."
        )
    if not np.isfinite(S).all():
        raise ValueError("scores contains NaN or infinity.")
    return S if S.dtype == np.float32 else S.astype(float, copy=False)


def as_scores_and_labels(S: Array, y: Array, check: bool) -> tuple[Array, Array]:
    """(N, C) scores, as `as_scores` gives them, and labels 0 to C − 1.

    Without `check`, the caller vouches that they are such arrays already.
    """
    if check:
        S = as_scores(S)
        if S.ndim != 2:
            raise ValueError(
                f"scores has shape {S.shape}, but must be (N, C): "
                "a row for each sample, a column for each class."
            )
        y = as_class_numbers(y, *S.shape)
    # numpy is slow along short rows, so a tall table is stored column by column.
    return np.asfortranarray(S) if S.shape[1] <= 32 < len(S) else S, y


def as_class_numbers(y: ArrayLike, n: int, C: int | None = None) -> Array:
    """n labels that count from 0, and stop short of C if that is given."""
    labels = as_labels(y, n)
    cure = "np.unique(y, return_inverse=True) numbers any labels."
    if labels.dtype.kind not in "iu":
        raise ValueError(
            f"y must hold integer class numbers, but its dtype is {labels.dtype}. {cure}"
        )
    low, high = labels.min(), labels.max()
    # numpy would read a negative label as a column counted from the end.
    if C is not None and (low < 0 or high >= C):
        raise ValueError(
            f"y runs from {low} to {high}, but there are "
            f"{C} classes, numbered 0 to {C - 1}."
        )
    if low < 0:
        raise ValueError(f"y must hold class numbers from 0, not {low}. {cure}")
    return labels


def require_positive(name: str, value: object) -> None:
    """Refuse all but a finite number above 0."""
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, but is {value!r}.")


def require_between(name: str, value: object, top: float = np.inf) -> None:
    """Refuse all but a number from 0 up to `top`, which is excluded."""
    if not isinstance(value, Real) or not 0 <= float(value) < top:
        high = "finite" if top == np.inf else f"below {top:g}"
        raise ValueError(
            f"{name} must be a number, at least 0 and {high}, but is {value!r}."
        )
