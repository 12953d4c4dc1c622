"""The site's studies by name. Each is a function that returns a tidy table.

>>> import experiments
>>> experiments.run_dataset("Adult").groupby(["model", "strategy"])["AP"].mean()  # doctest: +SKIP

Results are stored, so only the first call fits anything.
"""

from imbalance.datasets import FOUR
from imbalance.inference import effects
from imbalance.stored import StoredTable
from imbalance.studies.boosting import (
    boosting_cures,
    boosting_recipes,
    boosting_trace,
    first_leaf,
    hard_cases,
    patience,
    weight_sweep,
    without_boosting,
)
from imbalance.studies.breadth import breadth, breadth_tasks
from imbalance.studies.control import control
from imbalance.studies.evidence import by_source, paired_with_full, per_tenfold, pooled, task_effects
from imbalance.studies.example import example_audit, example_scores
from imbalance.studies.leaks import honest_splits, resampling_leaks, stopping_leak
from imbalance.studies.levels import balance_sweep, neural, plain_trade
from imbalance.studies.logistic import late_payments, lr_anatomy, lr_coefficients, lr_recipes, lr_severity, lr_sound
from imbalance.studies.probabilities import correction_variants, reliability, repairs, sound_study
from imbalance.studies.replication import describe, four_datasets, holdout_fits, holdout_scores, run_dataset
from imbalance.studies.sandbox import sandbox
from imbalance.studies.simulation import digits, few_positives, simulation
from imbalance.studies.thresholds import handover, lab_points, money, offer, prevalence_shift, threshold_rules

COMMITTED = {name: study for name, study in dict(globals()).items() if isinstance(study, StoredTable)}
