import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from imbalance.inference import Interval, bootstrap_ap_difference, effects, mean_interval
from imbalance.metrics import Ranking
from imbalance.splits import Folds
from imbalance.table import Dataset

DIFFERENCES = [0.01, 0.03, 0.02, 0.05, 0.04]


def test_interval_is_student_t_widened_by_nadeau_and_bengio():
    plain, corrected = mean_interval(DIFFERENCES), mean_interval(DIFFERENCES, test_per_train=0.25)
    assert (plain.low, plain.high) == pytest.approx(stats.ttest_1samp(DIFFERENCES, 0).confidence_interval())
    assert corrected.high - 0.03 == pytest.approx(1.5 * (plain.high - 0.03))  # The root of (1/5 + 1/4) / (1/5).


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((0.03, 0.01, 0.05), "better"),
        ((-0.03, -0.05, -0.01), "worse"),
        ((0.005, 0.001, 0.009), "equal"),
        ((0.03, -0.01, 0.07), "inconclusive"),
        ((0.007, 0.002, 0.012), "inconclusive"),
    ],
)
def test_verdicts(interval, verdict):
    assert Interval(*interval).verdict(0.01) == verdict


def test_effects_pair_by_fold_and_report_what_could_not_run():
    ap = {"full": [0.2, 0.5, 0.8], "weighted": [0.25, 0.55, 0.85], "smote": [0.9, np.nan, 0.9]}
    rows = [
        {"dataset": "d", "model": "m", "strategy": s, "fold": k, "AP": v, "test_per_train": 0.5}
        for s in ap
        for k, v in enumerate(ap[s])
    ]
    found = effects(pd.DataFrame(rows).sample(frac=1, random_state=0)).set_index("strategy")
    assert found.loc["weighted", ["effect", "low", "high"]].tolist() == pytest.approx([0.05] * 3)
    assert found["verdict"].to_dict() == {"weighted": "better", "smote": "not applicable"}


def test_corrected_interval_covers_on_repeated_folds_where_the_plain_one_does_not():
    """Two linear discriminants on two equally useful sets of features: the true difference is zero."""
    rng = np.random.default_rng(0)
    y = np.arange(400) < 60
    folds = list(Folds(repeats=3).folds(Dataset.from_frame("", pd.DataFrame(index=range(400)), y)))

    def ap(X, fold):
        train, labels = X[fold.train], y[fold.train]
        return Ranking.of(
            y[fold.test], X[fold.test] @ (train[labels].mean(0) - train[~labels].mean(0))
        ).average_precision

    covered = []
    for _ in range(400):
        first, second = rng.normal(size=(2, 400, 4)) + 0.6 * y[:, None]
        differences = [ap(first, fold) - ap(second, fold) for fold in folds]
        covered.append(
            [
                each.low <= 0 <= each.high
                for each in (mean_interval(differences, test_per_train=share) for share in (0.25, 0))
            ]
        )
    corrected, plain = np.mean(covered, axis=0)
    assert 0.92 <= corrected <= 0.99
    assert plain < 0.8


def two_models(rng, rows):
    y = (rng.random(rows) < 0.1).astype(int)
    shared = rng.normal(size=rows) + 1.5 * y
    return y, *(shared + 0.6 * rng.normal(size=(2, rows)))


def test_bootstrap_agrees_with_scipy_over_scikit_learn():
    y, first, second = two_models(np.random.default_rng(0), 2_000)
    first = first.round(1)

    def difference(y, a, b):
        return average_precision_score(y, b) - average_precision_score(y, a)

    theirs = stats.bootstrap(
        (y, first, second), difference, paired=True, vectorized=False, n_resamples=600, method="percentile", rng=0
    )
    ours = bootstrap_ap_difference(y, first, second)
    assert ours.mean == pytest.approx(difference(y, first, second))
    assert (ours.high - ours.mean) / 1.96 == pytest.approx(theirs.standard_error, rel=0.1)


def test_bootstrap_interval_covers():
    rng = np.random.default_rng(0)
    intervals = [bootstrap_ap_difference(*two_models(rng, 1_000), resamples=100) for _ in range(300)]
    assert 0.91 <= np.mean([each.low <= 0 <= each.high for each in intervals]) <= 0.99
