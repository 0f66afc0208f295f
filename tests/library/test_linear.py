"""LinearSVM and SoftmaxClassifier: explicit settings mean the formula, and defaults work."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from classbook.datasets import load_digits, load_fashion, load_wine
from classbook.estimators import LinearSVM, SoftmaxClassifier
from classbook.estimators.conditioning import Spread
from classbook.estimators.discriminant import Discriminant
from classbook.estimators.flatness import needs_all_directions
from classbook.estimators.measuring import Sample
from classbook.estimators.standardizing import centered
from classbook.hinge import hinge_loss
from classbook.sgd import objective, train
from classbook.softmax import cross_entropy, softmax

each_kind = pytest.mark.parametrize("kind", [LinearSVM, SoftmaxClassifier])


def blobs(rng, n, d, C, gap=1.0, shares=None):
    y = rng.choice(C, size=n, p=shares)
    return gap * rng.normal(size=(C, d))[y] + rng.normal(size=(n, d)), y


def rescaled(rng):
    X, y = blobs(rng, 2000, 12, 4)
    return X * 10.0 ** np.arange(-6, 6) + 1e3, y


def correlated(rng, d):
    X, y = blobs(rng, 3000, d, 3, gap=2 / np.sqrt(d))
    return X + 20 * rng.normal(size=(3000, 3)) @ rng.normal(size=(3, d)), y


def twins(rng):
    X, y = blobs(rng, 2000, 2, 2, gap=0)
    return np.column_stack([X[:, 0], X[:, 0] + 1e-4 * (X[:, 1] + 3 * y)]), y


def hidden(rng, n, d, C):
    """Most of what decides the class lies in three directions along which X hardly varies."""
    U, V = rng.normal(size=(n, d)), rng.normal(size=(d, C))
    V[3:] /= np.sqrt(d)
    y = np.argmax(2 * U @ V + rng.gumbel(size=(n, C)), axis=1)
    U[:, :3] /= 20
    return U @ np.linalg.qr(rng.normal(size=(d, d)))[0], y


def fading(rng, n, d, C):
    """Every direction says as much of the class, though their spreads differ fiftyfold."""
    U = rng.normal(size=(n, d))
    y = np.argmax(U @ rng.normal(size=(d, C)) + rng.gumbel(size=(n, C)), axis=1)
    return U * np.geomspace(1, 0.02, d) @ np.linalg.qr(rng.normal(size=(d, d)))[0], y


def rare(rng, n=6000):
    X = rng.random((n, 200)) < 0.4 / np.arange(1, 201) ** 1.2
    return X, np.argmax(4 * X @ rng.normal(size=(200, 3)) + rng.gumbel(size=(n, 3)), 1)


def noiseless(rng, n, d, C):
    X = rng.normal(size=(n, d))
    return X, np.argmax(X @ rng.normal(size=(d, C)), axis=1)


def shuffled(rng, X, y):
    order = rng.permutation(len(X))
    return X[order], y[order]


# Each makes samples and labels, and says how many to train on.
TASKS = {
    "fifty samples": (lambda rng: blobs(rng, 2000, 5, 2), 50),
    "wider than long": (lambda rng: blobs(rng, 600, 1500, 3, gap=0.3), 50),
    "60,000 samples": (lambda rng: blobs(rng, 65_000, 20, 3, gap=0.3), 60_000),
    "forty classes": (lambda rng: blobs(rng, 4000, 15, 40), 2000),
    "imbalance": (lambda rng: blobs(rng, 9000, 8, 3, shares=[0.96, 0.03, 0.01]), 5000),
    "sizes": (rescaled, 1000),
    "correlated": (lambda rng: correlated(rng, 20), 1500),
    "many correlated": (lambda rng: correlated(rng, 200), 1500),
    "noiseless": (lambda rng: noiseless(rng, 3000, 15, 4), 1500),
    "twins": (twins, 1000),
    "hidden": (lambda rng: hidden(rng, 2300, 20, 5), 300),
    "hidden among many": (lambda rng: hidden(rng, 4000, 300, 3), 2000),
    "hidden in float32": (lambda rng: hidden(rng, 14_000, 100, 3), 12_000),
    "fading": (lambda rng: fading(rng, 1300, 20, 12), 300),
    "rare": (rare, 3000),
    "rare in float32": (lambda rng: rare(rng, 12_000), 9000),
    "wine": (lambda rng: shuffled(rng, *load_wine()), 89),
    "digits": (lambda rng: shuffled(rng, *load_digits()), 900),
}


def best_logistic_regression(X, y, Q, truth):
    solver = "newton-cholesky" if X.shape[1] < 30 else "newton-cg"
    peers = (LogisticRegression(C=C, solver=solver) for C in (0.03, 1, 30))
    return max(
        make_pipeline(StandardScaler(), peer).fit(X, y).score(Q, truth)
        for peer in peers
    )


@pytest.mark.parametrize("task", TASKS)
def test_defaults_are_near_the_best_logistic_regression(task):
    make, n = TASKS[task]
    kinds, scores = (SoftmaxClassifier, LinearSVM), []
    # Which 50 samples are drawn matters more than the classifier, so ten draws are averaged.
    for seed in range(10 if task == "fifty samples" else 1):
        X, y = make(np.random.default_rng(seed))
        models = (kind(random_state=0).fit(X[:n], y[:n]) for kind in kinds)
        peer = best_logistic_regression(X[:n], y[:n], X[n:], y[n:])
        scores.append([peer, *(model.score(X[n:], y[n:]) for model in models)])
    best, *ours = np.mean(scores, axis=0)
    # The peer is tuned on the test set. Allow two of its standard errors, and one sample.
    noise = 2 * np.sqrt(best * (1 - best) / len(y[n:])) + 1 / len(y[n:])
    for kind, score in zip(kinds, ours, strict=True):
        assert score >= best - noise, kind


@each_kind
def test_clean_labels_get_a_weaker_penalty_and_more_epochs(kind):
    rng = np.random.default_rng(0)
    X, y = noiseless(rng, 1000, 10, 3)
    spoilt = np.where(rng.random(1000) < 0.3, rng.integers(3, size=1000), y)
    clean, noisy = (kind(random_state=0).fit(X, labels) for labels in (y, spoilt))
    assert clean.lam_ < noisy.lam_ / 10
    assert clean.n_iter_ > 2 * noisy.n_iter_


@each_kind
@pytest.mark.parametrize("epochs", [1, 9, 50])
def test_a_given_penalty_and_epochs_are_kept_under_the_default_step(kind, epochs):
    model = kind(lam=0.02, epochs=epochs, random_state=0).fit(*load_wine())
    assert (model.lam_, model.n_iter_, len(model.loss_curve_)) == (0.02, epochs, epochs)


@each_kind
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lam", [None, 0, 1e6])
def test_constant_features_give_the_commonest_class(kind, lam):
    model = kind(lam).fit(np.ones((9, 2)), [0, 1, 1, 1, 1, 1, 1, 2, 2])
    assert model.predict([[1, 1]]) == [1]


@each_kind
def test_a_penalty_that_dwarfs_the_data_leaves_no_weights(kind):
    X, y = blobs(np.random.default_rng(0), 100, 3, 2)
    model = kind(1.0, epochs=3, standardize=False).fit(X * 1e-30, y)
    assert np.abs(model.coef_).max() < 1e-20


def test_a_round_that_does_harm_is_run_again_with_shorter_steps():
    class Reckless(SoftmaxClassifier):
        def _recipe(self, C):
            return super()._recipe(C)._replace(curvature=1e-3)

    X, y = blobs(np.random.default_rng(0), 300, 5, 3, gap=0.5)
    ends = [k(0.001, epochs=60).fit(X, y) for k in (Reckless, SoftmaxClassifier)]
    assert ends[0].loss_curve_[-1] == pytest.approx(ends[1].loss_curve_[-1], rel=0.02)


@each_kind
def test_defaults_on_the_bundled_images(kind):
    X, y, Q, truth = load_fashion()
    assert kind(random_state=0).fit(X, y).score(Q, truth) >= 0.842


@each_kind
@pytest.mark.parametrize("seed", range(30))
def test_defaults_never_diverge_on_labels_that_mean_nothing(kind, seed):
    rng = np.random.default_rng(seed)
    n, d, C = (
        rng.choice([4, 30, 300, 1500]),
        rng.choice([1, 8, 150]),
        rng.choice([2, 4]),
    )
    X = rng.standard_t(rng.choice([1, 30]), size=(n, d))
    X *= rng.random((n, d)) < rng.choice([0.01, 1])
    model = kind(random_state=seed).fit(X, np.arange(n) % C)
    assert model.loss_curve_[-1] < 1.1 * (C - 1 if kind is LinearSVM else np.log(C))


@pytest.mark.parametrize("loss", [hinge_loss, cross_entropy])
@pytest.mark.parametrize("shape", [(5, 3), (100, 3), (100, 40)])
def test_a_loss_is_the_same_unchecked_and_leaves_its_input(loss, shape):
    rng = np.random.default_rng(0)
    S = np.asfortranarray(rng.normal(size=shape))
    y = rng.integers(shape[1], size=len(S))
    S.flags.writeable = False
    unchecked, checked = loss(S, y, check=False), loss(S.tolist(), list(y))
    for ours, expected in zip(unchecked, checked, strict=True):
        assert_allclose(ours, expected, rtol=1e-14)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    ("kind", "loss"), [(LinearSVM, hinge_loss), (SoftmaxClassifier, cross_entropy)]
)
def test_explicit_settings_are_the_loop_of_the_book(kind, loss, standardize):
    X, y = blobs(np.random.default_rng(0), 60, 4, 3)
    X = X * [1, 2, 3, 0.5] + 5
    Z = StandardScaler(with_std=standardize).fit_transform(X)
    W, b, history = train(loss, Z, y, 0.02, 0.1, 7, momentum=0.5)
    model = kind(0.02, 0.1, 7, momentum=0.5, standardize=standardize).fit(X, y)
    assert_allclose(model.decision_function(X), Z @ W + b, atol=1e-10)
    assert_allclose(model.loss_curve_, history)
    assert (model.lam_, model.step_, model.n_iter_) == (0.02, 0.1, 7)


@pytest.mark.parametrize(("d", "C"), [(5, 2), (5, 3), (140, 3)])
def test_the_default_step_finds_the_minimum_of_the_stated_objective(d, C):
    X, y = blobs(np.random.default_rng(0), 200, d, C, gap=0.3)
    X = X * np.linspace(0.5, 2, d) + 3
    model = SoftmaxClassifier(0.05, epochs=400, standardize=False).fit(X, y)
    # With two classes the peer has one vector, w₁ − w₀, whose square is twice our ΣW².
    strength = (2 if C == 2 else 1) / (2 * 0.05 * 200)
    peer = LogisticRegression(C=strength, solver="newton-cg", tol=1e-10).fit(X, y)
    for name in ("coef_", "intercept_"):
        assert_allclose(getattr(model, name), getattr(peer, name), atol=1e-4)
    for name in ("decision_function", "predict_proba", "predict_log_proba"):
        assert_allclose(getattr(model, name)(X), getattr(peer, name)(X), atol=1e-4)


@each_kind
def test_the_seed_decides_the_model(kind):
    X, y = blobs(np.random.default_rng(0), 600, 150, 3, gap=0.1)
    first, again, other = (kind(random_state=s).fit(X, y).coef_ for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@each_kind
@pytest.mark.parametrize(("unit", "offset"), [(1, 1e8), (1e-30, 0), (1e100, 0)])
def test_float32_training_survives_offsets_and_units(kind, unit, offset):
    X, y = blobs(np.random.default_rng(0), 300, 6, 3)
    model, moved = kind(dtype="float32", random_state=0), X * unit + offset
    assert_array_equal(model.fit(X, y).predict(X), model.fit(moved, y).predict(moved))


@pytest.mark.parametrize("d", [3, 300])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, float])
def test_standardising_matches_scikit_learn(d, dtype):
    X = np.random.default_rng(0).integers(256, size=(3000, d)).astype(dtype)
    X[:, 0], X[:, 1], X[0, 1] = 7, 0, 255
    Z, _, _, variances = centered(X, True, np.float32)
    assert_allclose(Z, StandardScaler().fit_transform(X.astype(float)), 1e-5, 1e-5)
    assert_allclose(variances, np.arange(d) > 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n", [50, 40_000])
def test_float32_standardising_keeps_what_float32_alone_would_blur(n, order):
    noise = np.random.default_rng(0).normal(size=(n, 7))
    noise[0, 1] = 1e6  # The first row is the origin from which the moments are taken.
    units, offsets = [1, 1, 1, 1e-60, 1e-20, 1e25, 1e100], [0, 0, 1e8, 0, 0, 0, 0]
    X = np.asarray(noise * units + offsets, order=order)
    Z, mean, factor, variances = centered(X, True, np.float32)
    assert_allclose(Z, StandardScaler().fit_transform(noise), 1e-5, 1e-5)
    assert_allclose(Z, (X - mean) * factor, 1e-5, 1e-5)
    assert_allclose(variances, 1)


def test_a_feature_that_varies_only_by_rounding_is_constant():
    assert centered(np.array([[0.3], [0.1 + 0.2]]), True, np.float64)[2] == 0


@pytest.mark.parametrize("d", [10, 200])
def test_breadth_counts_independent_features(d):
    X = np.random.default_rng(0).normal(size=(3000, d))
    for A, expected in [(X, d), (X[:, [0] * d], 1)]:
        Z, _, _, variances = centered(A, True, np.float64)
        spread = Spread(Z, variances, d < 100, np.random.default_rng(0))
        assert spread.breadth == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("d", [40, 300])
def test_a_sample_of_the_rows_does_not_hide_rare_features(d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, d))
    X[:, :20] = np.eye(30_000, 20)
    Z, _, _, variances = centered(X, True, np.float32)
    precondition = Spread(Z, variances, d < 100, rng).preconditioner(0)[0]
    # Every feature's variance is 1, so none should have its step much lengthened.
    assert precondition(np.eye(d, dtype=np.float32)).diagonal().max() < 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_all_directions_are_sought_only_where_the_flat_ones_tell(dtype):
    rng = np.random.default_rng(0)
    cases = [
        (hidden(rng, 2000, 300, 3), True),
        (blobs(rng, 2000, 300, 3, gap=0.1), False),
        ((np.ones((400, 150)), np.arange(400) % 2), False),
        (load_fashion()[:2], False),
    ]
    for (X, y), expected in cases:
        assert needs_all_directions(centered(X, True, dtype)[0], y, rng) is expected


def test_the_discriminant_is_that_of_scikit_learn_when_samples_are_many():
    X, y = blobs(np.random.default_rng(0), 20_000, 6, 4, shares=[0.4, 0.3, 0.2, 0.1])
    Z, _, _, variances = centered(X, True, np.float64)
    start = Discriminant(Z, y, Spread(Z, variances, True, np.random.default_rng(0)))
    W, b = start.weights(Z, y)
    peer = LinearDiscriminantAnalysis().fit(Z, y)
    assert start.ease == 1
    assert_allclose(softmax(Z @ W + b), peer.predict_proba(Z), atol=0.01)


@pytest.mark.parametrize("loss", [hinge_loss, cross_entropy])
@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
def test_rescaling_ends_near_the_best_scale(loss, size):
    X, y = blobs(np.random.default_rng(0), 500, 5, 3)
    sample, b = Sample(X, y, loss), np.zeros(3)
    W = np.array([X[y == c].mean(axis=0) for c in range(3)]).T
    found = sample.rescaled(sample.measure(size * W, b), 0.01).objective(0.01)
    scales = np.geomspace(0.01, 100, 200)
    best = min(sample.measure(t * W, b).objective(0.01) for t in scales)
    assert found < 1.1 * best


@pytest.mark.parametrize(
    ("settings", "largest"),
    [({}, 1250), ({"batch_size": 100}, 100), ({"step": 0.1}, 500)],
    ids=str,
)
def test_only_the_default_minibatch_grows(settings, largest, monkeypatch):
    sizes = []

    def spy(loss, W, b, X, y, lam):
        sizes.append(len(X))
        return objective(loss, W, b, X, y, lam)

    monkeypatch.setattr("classbook.sgd.objective", spy)
    monkeypatch.setattr("classbook.sgd.require_descent", lambda *arguments: None)
    X, y = blobs(np.random.default_rng(0), 20_000, 4, 2)
    SoftmaxClassifier(epochs=1, random_state=0, **settings).fit(X, y)
    assert max(sizes) == largest


@each_kind
def test_a_diverged_fit_leaves_no_model(kind):
    X, y = blobs(np.random.default_rng(0), 300, 3, 3, gap=0.3)
    model = kind(step=5000.0, lam=0, random_state=0)
    with pytest.raises(ValueError, match="diverged with step size 5000"):
        model.fit(X, y)
    with pytest.raises(ValueError, match="not fitted"):
        model.predict(X)


@pytest.mark.parametrize("verbose", [True, False])
def test_the_progress_bar(verbose, capsys):
    LinearSVM(epochs=7, verbose=verbose).fit(*load_wine())
    assert ("7/7" in capsys.readouterr().err) == verbose


@pytest.mark.parametrize(
    "setting",
    [
        {"step": 0},
        {"epochs": 0},
        {"batch_size": 0},
        {"momentum": 1},
        {"dtype": "int8"},
        {"lam": "auto"},
    ],
    ids=str,
)
def test_bad_settings_are_refused_by_name(setting):
    with pytest.raises(ValueError, match=f"^{next(iter(setting))} must"):
        LinearSVM(**setting).fit(*load_wine())


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="1 class"):
        SoftmaxClassifier().fit([[1], [2]], ["a", "a"])
