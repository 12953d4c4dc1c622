import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from imbalance import calibration, metrics
from imbalance.errors import InputError
from imbalance.metrics import Ranking


def scored(seed, rows=400, digits=1):
    rng = np.random.default_rng(seed)
    y = np.r_[1, 0, rng.random(rows) < 0.1].astype(int)
    return y, (rng.normal(size=len(y)) + y).round(digits)


def calibrated(rows=200_000, seed=0):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-3.5, 1.5, rows)
    return (rng.random(rows) < expit(log_odds)).astype(int), log_odds


@pytest.mark.parametrize("digits", [0, 1, 8])
@pytest.mark.parametrize("seed", range(5))
def test_measures_equal_scikit_learn_with_and_without_ties(seed, digits):
    y, scores = scored(seed, digits=digits)
    assert Ranking.of(y, scores).average_precision == pytest.approx(sk.average_precision_score(y, scores))
    assert Ranking.of(y, scores).roc_auc == pytest.approx(sk.roc_auc_score(y, scores))
    assert metrics.log_loss(y, scores) == pytest.approx(sk.log_loss(y, expit(scores)))
    assert metrics.brier(y, scores) == pytest.approx(sk.brier_score_loss(y, expit(scores)))


def test_constant_scores_have_ap_of_the_prevalence_not_the_trapezoid():
    assert Ranking.of([1] + [0] * 99, np.zeros(100)).average_precision == 0.01


def test_top_of_the_ranking_by_hand():
    ranking = Ranking.of([1, 0, 1, 0, 0, 1], [9, 8, 5, 5, 5, 1])
    assert ranking.precision_at_recall(1 / 3) == 1
    assert ranking.precision_at_recall(0.5) == 2 / 5
    assert ranking.precision_in_top(2) == 1 / 2
    assert ranking.precision_in_top(3) == pytest.approx((1 + 1 / 3) / 3)  # One of three tied rows.
    assert ranking.precision_in_top(6) == 1 / 2


@pytest.mark.parametrize(
    ("y", "scores", "message"),
    [
        ([0, 0], [1, 2], "both 0 and 1"),
        ([0, 1, 2], [1, 2, 3], "nothing else"),
        ([0, 1], [1, np.nan], "finite"),
        ([0, 1], [1], "equally long"),
    ],
)
def test_bad_input_is_named(y, scores, message):
    with pytest.raises(InputError, match=message):
        Ranking.of(y, scores)


def test_reliability_by_hand():
    curve = metrics.reliability(np.array([0, 0, 1, 0, 1, 1]), np.array([0.1, 0.1, 0.1, 0.8, 0.8, 0.8]), bins=2)
    np.testing.assert_allclose(curve, [[0.1, 1 / 3, 3], [0.8, 2 / 3, 3]])


def test_slope_and_intercept_find_a_known_distortion():
    y, log_odds = calibrated()
    unpenalised = LogisticRegression(C=np.inf, tol=1e-10).fit(2 * log_odds[:, None], y)
    assert calibration.calibration_slope(y, 2 * log_odds) == pytest.approx(unpenalised.coef_[0, 0], abs=1e-4)
    assert calibration.calibration_slope(y, 2 * log_odds) == pytest.approx(0.5, abs=0.02)
    assert calibration.calibration_intercept(y, log_odds + 3) == pytest.approx(-3, abs=0.05)
    assert calibration.calibration_intercept(np.array([1, 0, 0, 0]), np.zeros(4)) == pytest.approx(logit(0.25))


def test_sigmoid_calibration_on_log_odds_undoes_a_shift_that_one_on_probabilities_cannot():
    y, log_odds = calibrated()
    right = calibration.sigmoid(y, log_odds + 3)(log_odds + 3)
    wrong = calibration.sigmoid(y, expit(log_odds + 3))(expit(log_odds + 3))
    assert np.abs(right - log_odds).mean() < 0.05 < np.abs(wrong - log_odds).mean()


def test_isotonic_pools_violators_by_hand():
    repair = calibration.isotonic(np.array([0, 1, 0, 1]), np.arange(4.0))
    np.testing.assert_allclose(expit(repair(np.arange(4.0))), [1 / 8, 1 / 2, 1 / 2, 7 / 8])


def test_with_few_positives_isotonic_lowers_ap_and_sigmoid_keeps_it():
    held, (y, log_odds) = calibrated(500, seed=1), calibrated()
    before = Ranking.of(y, log_odds).average_precision
    assert Ranking.of(y, calibration.sigmoid(*held)(log_odds)).average_precision == pytest.approx(before)
    assert Ranking.of(y, calibration.isotonic(*held)(log_odds)).average_precision < before - 0.01


def test_estimated_prevalence_is_the_fixed_point_of_em_and_near_the_truth():
    y, log_odds = calibrated()
    kept = (y == 1) | (np.arange(len(y)) % 4 == 0)
    p, by_em = expit(log_odds[kept]), y.mean()
    for _ in range(300):
        up, down = p * by_em / y.mean(), (1 - p) * (1 - by_em) / (1 - y.mean())
        by_em = np.mean(up / (up + down))
    estimate = calibration.estimate_prevalence(log_odds[kept], y.mean())
    assert estimate == pytest.approx(by_em, abs=1e-6)
    assert estimate == pytest.approx(y[kept].mean(), abs=0.015)
