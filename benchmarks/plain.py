"""What a user would write with ordinary library calls. It shares nothing with the engine but the data."""

import warnings
from typing import Any, Self

import lightgbm as lgb
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTENC, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_validate, train_test_split
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, RobustScaler, StandardScaler


def _held_ap(y: Any, probability: np.ndarray) -> tuple[str, float, bool]:
    return "AP", average_precision_score(y, probability), True


def _downsampled(rows: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    positives, negatives = rows[y[rows] == 1], rows[y[rows] == 0]
    return np.r_[positives, np.random.RandomState(seed).choice(negatives, len(positives), replace=False)]


def published_protocol(X: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    warnings.simplefilter("ignore")
    levels = list(X.select_dtypes("category"))
    encode = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")), levels),
        remainder=make_pipeline(SimpleImputer(strategy="median"), RobustScaler()),
    )
    found = []
    for fold, (train, test) in enumerate(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)):
        rest, held = train_test_split(train, test_size=0.2, stratify=y[train], random_state=fold)
        for strategy in ("full", "downsampled", "balanced"):
            rows, boosted = (
                _downsampled(part, y, fold) if strategy == "downsampled" else part for part in (train, rest)
            )
            linear = make_pipeline(
                clone(encode),
                LogisticRegression(max_iter=2_000, class_weight="balanced" if strategy == "balanced" else None),
            )
            linear.fit(X.iloc[rows], y[rows])
            weight = (y[train] == 0).sum() / y[train].sum() if strategy == "balanced" else 1
            trees = lgb.LGBMClassifier(
                n_estimators=2_000,
                scale_pos_weight=weight,
                metric="None",
                random_state=fold,
                n_jobs=1,
                verbose=-1,
                deterministic=True,
                force_row_wise=True,
            )
            trees.fit(
                X.iloc[boosted],
                y[boosted],
                eval_set=[(X.iloc[held], y[held])],
                eval_metric=_held_ap,
                callbacks=[lgb.early_stopping(50, verbose=False)],
            )
            for name, model in {"LR": linear, "LGBM": trees}.items():
                scores = np.asarray(model.predict_proba(X.iloc[test]))[:, 1]
                found.append(
                    (fold, name, strategy, average_precision_score(y[test], scores), roc_auc_score(y[test], scores))
                )
    return pd.DataFrame(found, columns=["fold", "model", "strategy", "AP", "ROC-AUC"])


class StoppedBoosting(ClassifierMixin, BaseEstimator):
    """A pipeline cannot set stopping rows aside before its sampler, so this does."""

    def __init__(self, sampler: Any = None, class_weight: str | None = None) -> None:
        self.sampler, self.class_weight = sampler, class_weight

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        warnings.simplefilter("ignore")
        X, held, y, held_y = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
        X, y = clone(self.sampler).fit_resample(X, y) if self.sampler else (X, y)
        self.model_ = lgb.LGBMClassifier(
            n_estimators=500,
            max_delta_step=1,
            reg_lambda=10,
            min_child_samples=5,
            class_weight=self.class_weight,
            metric="None",
            n_jobs=1,
            verbose=-1,
        )
        self.model_.fit(
            X, y, eval_set=[(held, held_y)], eval_metric=_held_ap, callbacks=[lgb.early_stopping(50, verbose=False)]
        )
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: pd.DataFrame) -> Any:
        return self.model_.predict_proba(X)


def audit_grid(X: pd.DataFrame, y: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]]) -> pd.Series:
    """Mean AP of the audit's ten conditions."""
    levels = list(X.select_dtypes("category"))
    ranks = QuantileTransformer(n_quantiles=200, output_distribution="normal", random_state=0)
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=30), levels),
        remainder=make_pipeline(SimpleImputer(strategy="median"), ranks, StandardScaler()),
    )
    plain_samplers = {
        "full": None,
        "downsampled": RandomUnderSampler(random_state=0),
        "oversampled": RandomOverSampler(random_state=0),
        "weighted": None,
    }
    found = {}
    for strategy, sampler in (plain_samplers | {"smote": SMOTE(random_state=0)}).items():
        weights = "balanced" if strategy == "weighted" else None
        on_frame = SMOTENC(levels, random_state=0) if strategy == "smote" and levels else sampler
        models = {
            "LR-sound": make_pipeline(encode, sampler, LogisticRegression(max_iter=1_000, class_weight=weights)),
            "LGBM-sound": StoppedBoosting(on_frame, weights),
        }
        for name, model in models.items():
            measures = ["average_precision", "roc_auc", "neg_log_loss", "neg_brier_score"]
            found[name, strategy] = cross_validate(
                model, X, y, cv=folds, scoring=measures, n_jobs=2, error_score="raise"
            )["test_average_precision"].mean()
    return pd.Series(found)
