"""What docs/library.md promises of every estimator, under default settings."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from classbook import estimators

CLASSES = [getattr(estimators, name) for name in estimators.__all__]


def default(cls):
    model = cls()
    return (
        model.set_params(random_state=0)
        if "random_state" in model.get_params()
        else model
    )


@pytest.fixture(params=CLASSES, ids=estimators.__all__)
def model(request):
    return default(request.param)


@pytest.fixture
def data():
    """Three classes of whole numbers in 0–255, apart both as points and as directions."""
    rng = np.random.default_rng(0)
    centers = 40 + 140 * (np.arange(24) % 3 == np.arange(3)[:, None])
    y = np.arange(66) % 3
    A = np.rint(centers[y] + 15 * rng.normal(size=(66, 24))).clip(0, 255)
    # Blends of two classes lie near the borders, where a change in the model shows.
    share = rng.uniform(0.3, 0.7, size=(29, 1))
    blends = np.rint(share * A[36:-1] + (1 - share) * A[37:])
    return A[:36], y[:36], np.vstack([A[36:], blends])


def run(model, X, y, Q):
    return clone(model).fit(X, y).predict(Q)


def assert_learnt(predictions):
    assert_array_equal(predictions[:30], np.arange(30) % 3)


@parametrize_with_checks(
    [default(cls) for cls in CLASSES],
    expected_failed_checks=lambda model: model._expected_failed_checks,
)
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips itself.
    check(estimator)


def test_it_learns(model, data):
    assert_learnt(run(model, *data))


@pytest.mark.parametrize("unit", [1e-30, 1e-6, 1 / 255, 1e6, 1e30])
def test_the_unit_does_not_matter(model, data, unit):
    X, y, Q = data
    assert_array_equal(run(model, X * unit, y, Q * unit), run(model, X, y, Q))


def test_an_offset_does_not_matter_unless_by_definition(model, data):
    X, y, Q = data
    shifted = run(model, X + 1e8, y, Q + 1e8)
    assert set(shifted) <= set(y)
    if model._shift_invariant:
        assert_array_equal(shifted, run(model, X, y, Q))


def read_only(A):
    A = A.copy()
    A.flags.writeable = False
    return A


FORMS = {
    "list": lambda A: A.tolist(),
    "data frame": lambda A: pd.DataFrame(A).add_prefix("x"),
    "nullable data frame": lambda A: pd.DataFrame(A).astype("Int64"),
    "objects": lambda A: A.astype(object),
    "read-only": read_only,
    "column-major": np.asfortranarray,
    "strided": lambda A: np.repeat(A, 2, axis=1)[:, ::2],
    "big-endian": lambda A: A.astype(">f8"),
    "uint8": lambda A: A.astype(np.uint8),
    "float16": lambda A: A.astype(np.float16),
    "float32": lambda A: A.astype(np.float32),
    "large int64": lambda A: A.astype(np.int64) * 2**55,
    "large uint64": lambda A: A.astype(np.uint64) * 2**56,
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_array_does_not_matter(model, data, form):
    X, y, Q = data
    assert_array_equal(
        run(model, FORMS[form](X), y, FORMS[form](Q)), run(model, X, y, Q)
    )


def test_booleans_are_zeros_and_ones(model, data):
    X, y, Q = data
    X, Q = X > 60, Q > 60
    assert_array_equal(run(model, X, y, Q), run(model, X * 1.0, y, Q * 1.0))


def test_queries_need_not_have_the_dtype_of_the_samples(model, data):
    X, y, Q = data
    assert_array_equal(
        run(model, X.astype(np.uint8), y, Q - 50.5), run(model, X, y, Q - 50.5)
    )


@pytest.mark.parametrize(
    "names", [["ant", "bee", "wasp"], [-5, 0, 10**12], [1.0, 2.0, 7.0]]
)
def test_labels_come_back_as_given(model, data, names):
    X, y, Q = data
    names = np.array(names)
    assert_array_equal(run(model, X, names[y].tolist(), Q), names[run(model, X, y, Q)])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint64])
def test_small_whole_labels_keep_their_gaps_and_their_type(model, data, dtype):
    X, y, Q = data
    names = np.array([2, 3, 11], dtype)
    assert_array_equal(
        run(model, X, names[y], Q), names[run(model, X, y, Q)], strict=True
    )


def test_input_is_left_unchanged(model, data):
    copies = [A.copy() for A in data]
    run(model, *data)
    for after, before in zip(data, copies, strict=True):
        assert_array_equal(after, before)


def test_duplicate_samples(model, data):
    X, y, Q = data
    assert_learnt(run(model, np.vstack([X, X]), np.tile(y, 2), Q))


@pytest.mark.parametrize("constant", [0, 0.1])
def test_constant_features(model, data, constant):
    X, y, Q = data
    X, Q = (np.pad(A, [(0, 0), (0, 2)], constant_values=constant) for A in (X, Q))
    assert_learnt(run(model, X, y, Q))


def test_a_class_with_one_sample(model, data):
    X, y, Q = data
    lone = 200.0 * (np.arange(24) < 4)
    assert_learnt(run(model, np.vstack([X, lone]), np.append(y, 3), Q))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "degenerate",
    [
        lambda X, Q: (X, 0 * Q),
        lambda X, Q: (0 * X, Q),
        lambda X, Q: (np.ones_like(X), Q),
        lambda X, Q: (X * (np.arange(len(X)) > 0)[:, None], Q),
        lambda X, Q: (X[:, :1], Q[:, :1]),
    ],
    ids=[
        "zero queries",
        "zero samples",
        "equal samples",
        "one zero sample",
        "one feature",
    ],
)
def test_degenerate_data_gives_labels_without_numerical_trouble(
    model, data, degenerate
):
    X, y, Q = data
    X, Q = degenerate(X, Q)
    predictions = run(model, X, y, Q)
    assert predictions.shape == (len(Q),)
    assert set(predictions) <= set(y)


def test_a_zero_query_does_not_just_take_the_first_class(model, data):
    X, y, Q = data
    X = X * np.array([1, 0.2, 1])[y, None]
    assert run(model, X, y, 0 * Q[:1]) == [1]


def test_a_pickled_model_predicts_the_same(model, data):
    X, y, Q = data
    expected = model.fit(X, y).predict(Q)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(Q), expected)


def test_a_second_fit_forgets_the_first(model, data):
    X, y, Q = data
    model.fit(X[::-1, :5], y % 2).predict(Q[:, :5])
    assert_array_equal(model.fit(X, y).predict(Q), run(model, X, y, Q))


def test_a_parallel_grid_search_equals_a_serial_one(model, data):
    X, y, _ = data
    pipeline, grid = (
        make_pipeline(MaxAbsScaler(), model),
        {"maxabsscaler": [MaxAbsScaler(), None]},
    )
    serial, parallel = (
        GridSearchCV(pipeline, grid, cv=2, n_jobs=jobs, error_score="raise")
        .fit(X, y)
        .cv_results_
        for jobs in (1, 2)
    )
    assert_array_equal(parallel["mean_test_score"], serial["mean_test_score"])
    assert serial["mean_test_score"].min() > 0.9


@pytest.mark.parametrize("cls", [cls for cls in CLASSES if cls._independent_queries])
def test_working_memory_does_not_grow_with_the_queries(cls, data, monkeypatch):
    model, (X, y, Q) = default(cls), data
    assert model.fit(X, y)._block_rows() * X.shape[1] <= 2**25
    monkeypatch.setattr(type(model), "_block_rows", lambda _: len(Q))
    peaks = []
    for copies in (1, 2, 20):  # The first warms up.
        queries = np.tile(Q, (copies, 1)).astype(np.uint8)
        tracemalloc.start()
        model.predict(queries)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # The answers themselves need room.
    assert peaks[2] < 1.5 * peaks[1] + 32 * len(queries)


def with_entry(A, value):
    A = A.copy()
    A[-1, -1] = value
    return A


BAD = {
    "NaN": lambda A: with_entry(A, np.nan),
    "infinity": lambda A: with_entry(A, np.inf),
    "Rescale": lambda A: with_entry(A, 1e200),
    "0 feature": lambda A: A[:, :0],
    "0 sample": lambda A: A[:0],
    "Reshape|reshape": lambda A: A[:, 0],
    r"X\.reshape\(len\(X\), -1\)": lambda A: A.reshape(-1, 4, 6),
    "Flatten": lambda A: list(A.reshape(-1, 4, 6)),
    "Complex": lambda A: A * 1j,
    "string": lambda A: with_entry(A.astype(object), "tall"),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_arrays_are_refused_with_the_cause(model, data, message):
    X, y, Q = data
    with pytest.raises(ValueError, match=message):
        model.fit(BAD[message](X), y)
    with pytest.raises(ValueError, match=message):
        model.fit(X, y).predict(BAD[message](Q))


def test_other_mistakes_are_refused_with_the_cause(model, data):
    X, y, Q = data
    with pytest.raises(NotFittedError):
        model.predict(Q)
    with pytest.raises(ValueError, match="has 5 features, .* expecting 24"):
        model.fit(X, y).predict(Q[:, :5])
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        model.fit(X, y[1:])
    with pytest.raises(ValueError, match="continuous"):
        model.fit(X, y + 0.5)
    with pytest.raises(ValueError, match="Rescale"):
        model.fit(X * 1e-200, y)
    with pytest.raises(NotFittedError):
        model.predict(Q)


BAD_SETTINGS = {
    "k": [0, -1, 2.5, 37],
    "metric": ["cosine", None],
    "lam": [-1.0, np.nan],
    "rho": [-1.0, np.nan],
}


@pytest.mark.parametrize(
    ("cls", "name", "value"),
    [
        (cls, name, value)
        for cls in CLASSES
        for name in cls().get_params()
        for value in BAD_SETTINGS.get(name, [])
    ],
)
def test_bad_settings_are_refused_by_name(cls, name, value, data):
    X, y, _ = data
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        cls(**{name: value}).fit(X, y)


def table(**columns):
    return pd.DataFrame({"size": [1.0, 2, 3, 4, 5, 6], **columns})


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (table(age=[1, 2, np.nan, 4, np.nan, 6]), "NaN at row 2, column 'age'.* 2 in"),
        (table(age=[1, np.inf, 3, 4, 5, 6]).to_numpy(), "infinity at row 1, column 1"),
        (table(age=pd.array([1, 2, 3, None, 5, 6])), "row 3, column 'age'"),
        (table(age=[1, 2, 3, pd.NA, 5, 6]), "missing value at row 3, column 'age'"),
        (table(age=[1, 2, "?", 4, 5, 6]), r"'\?' at row 2, column 'age'.*get_dummies"),
        (table(day=pd.date_range("2020", periods=6)), "date .* column 'day'. Drop"),
        (table(image=list(np.eye(6))), "whole array at row 0, column 'image'"),
        (np.ma.masked_equal(table().to_numpy(), 3), "NaN at row 2, column 0"),
        (np.arange(12).reshape(6, 2) + [0, 2**60], "column 1 .* Subtract"),
        ([[1, 2]] * 5 + [[1]], "row 0 has 2 entries and row 5 has 1"),
    ],
)
def test_a_bad_entry_is_refused_with_its_place(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, [0, 1] * 3)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
@pytest.mark.parametrize("form", [list, pd.Series])
@pytest.mark.parametrize("labels", ["ababa", [0, 1, 0, 1, 0]])
def test_a_missing_label_is_refused_with_its_row(model, gap, form, labels):
    with pytest.raises(ValueError, match="missing label .* at row 5"):
        model.fit(table(), form([*labels, gap]))


@pytest.mark.parametrize("cls", [cls for cls in CLASSES if not cls._shift_invariant])
def test_a_query_too_faint_to_have_a_length_is_refused(cls, data):
    X, y, Q = data
    with pytest.raises(ValueError, match="Row 2 .* Rescale"):
        default(cls).fit(X, y).predict(Q[:3] * [[1], [0], [1e-170]])
