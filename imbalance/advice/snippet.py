"""The few lines that build a recommended model. A user's names enter only through `repr`."""

from typing import Any

import numpy as np
import pandas as pd

from imbalance.recipes import SOUND_LGBM, SOUND_LR
from imbalance.synthesis import Smote
from imbalance.table import Dataset
from imbalance.task import Task

LOGISTIC = f"""\
levels = X.select_dtypes("category").columns
ranks = QuantileTransformer(n_quantiles=min(200, len(X)), output_distribution="normal", random_state=0)
encode = make_column_transformer(
    (OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories={SOUND_LR.most_levels}), levels),
    remainder=make_pipeline(SimpleImputer(strategy="median"), ranks, StandardScaler()),
).fit(X)
model = make_pipeline(FrozenEstimator(encode), LogisticRegression(solver="newton-cholesky"))"""
LOGISTIC_IMPORTS = [
    "from sklearn.compose import make_column_transformer",
    "from sklearn.frozen import FrozenEstimator",
    "from sklearn.impute import SimpleImputer",
    "from sklearn.linear_model import LogisticRegression",
    "from sklearn.pipeline import make_pipeline",
    "from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, StandardScaler",
]
SAMPLERS = {
    "downsampled": ("under_sampling", "RandomUnderSampler"),
    "oversampled": ("over_sampling", "RandomOverSampler"),
}


def smote(X: pd.DataFrame, y: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """SMOTE to balance as the audit applies it, for tables with categories or missing values."""
    data, rows = Dataset.from_frame("", X, y), np.arange(len(y))
    sample = Smote().samples(Task(data, rows, rows[:0], rows[:0], 0))[0]
    return data.frame(sample.features(data)), sample.labels(data)


def code(
    source: str, target: str, reading: dict[str, Any], model: str, strategy: str, rounds: float, threshold: float
) -> str:
    """`source` is an expression for the table, and `reading` the options that shaped its features."""
    options = "".join(f", {name}={value!r}" for name, value in reading.items() if value not in (None, [], ()))
    imports, lines = (
        ["import imbalance"],
        [f"data = imbalance.prepare({source}, {target!r}{options})", "X, y = data.X, data.y"],
    )
    if model == "LR-sound":
        imports += LOGISTIC_IMPORTS
        lines.append(LOGISTIC)
    else:
        imports.append("from lightgbm import LGBMClassifier")
        settings = "".join(f"{name}={value}, " for name, value in SOUND_LGBM.params.items())
        lines.append(f"model = LGBMClassifier(n_estimators={rounds:.0f}, {settings}verbose=-1)")
    if strategy in SAMPLERS:
        imports.append("from imblearn.{} import {}".format(*SAMPLERS[strategy]))
        lines.append(f"model.fit(*{SAMPLERS[strategy][1]}(random_state=0).fit_resample(X, y))")
    elif strategy == "weighted":
        lines += [
            'model[-1].set_params(class_weight="balanced")'
            if model == "LR-sound"
            else 'model.set_params(class_weight="balanced")',
            "model.fit(X, y)",
        ]
    else:
        lines.append("model.fit(*imbalance.smote(X, y))" if strategy == "smote" else "model.fit(X, y)")
    return "\n".join(
        [
            *imports,
            "",
            *lines,
            "",
            f"new_rows = {source}  # Or any with the same columns; labels are not needed.",
            f"flagged = model.predict_proba(data.transform(new_rows))[:, 1] >= {threshold}",
            "",
        ]
    )
