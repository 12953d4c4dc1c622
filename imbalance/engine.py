"""Runs a study: finds the fits that are not stored, and spreads them over workers."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from imbalance import cluster, paths, scoring, store
from imbalance.fingerprint import check_code_is_current, code_digest, digest, has_source, library_versions
from imbalance.fitting import Prediction, fit_fold
from imbalance.scoring import Fit, Measure
from imbalance.splits import Fold, Folds, Split
from imbalance.table import Dataset
from imbalance.task import Correction, Learner

ARRAYS = ("log_odds", "held_rows", "held_log_odds")


@dataclass(frozen=True)
class Study:
    """Datasets × folds × learners × corrections. The keys become the `model` and `strategy` columns."""

    datasets: Sequence[Dataset]
    learners: Mapping[str, Learner]
    corrections: Mapping[str, Correction]
    split: Split = Folds()  # noqa: RUF009 (it is frozen)

    @property
    def key(self) -> str:
        parts = (self.split, *self.learners.values(), *self.corrections.values())
        return _key(
            [(data.name, data.digest) for data in self.datasets],
            list(self.learners),
            list(self.corrections),
            parts=parts,
        )


@dataclass(frozen=True, eq=False)
class _Job:
    """One learner on one fold: the unit within which preprocessing is shared."""

    study: Study
    data: Dataset
    number: int
    fold: Fold
    model: str

    def path(self, folder: Path, strategy: str) -> Path | None:
        parts = (self.study.split, self.study.learners[self.model], self.study.corrections[strategy])
        readable = (has_source(type(part).__module__) and getattr(part, "keyable", True) for part in parts)
        if self.data.original is not None or not all(readable):
            return None  # Code that cannot be read cannot be keyed.
        return folder / f"{_key(self.data.digest, self.number, parts=parts)}.npz"


def _key(*values: object, parts: Sequence[object]) -> str:
    code = code_digest("imbalance.fitting", *(type(part).__module__ for part in parts))
    return digest(values, parts, code, library_versions())


def fits(
    *studies: Study, jobs: int | None = None, scheduler: str | None = None, folder: Path | None = None
) -> list[Fit]:
    """Every fit of the studies, in the order dataset, fold, learner, correction.

    Each is stored in `folder` as it finishes, so an interrupted run goes on from there.
    `jobs` is the number of worker processes; `scheduler` is the address of a Dask cluster to use instead.
    """
    folder = folder or paths.cache() / "fits"
    plan = [
        _Job(study, data, number, fold, model)
        for study in studies
        for data in study.datasets
        for (number, fold), model in product(enumerate(study.split.folds(data)), study.learners)
    ]
    found = {job: {name: _read(job.path(folder, name)) for name in job.study.corrections} for job in plan}
    missing = {job: names for job in plan if (names := [name for name, got in found[job].items() if got is None])}
    for job, predictions in _fit(missing, jobs, scheduler):
        for strategy, prediction in zip(missing[job], predictions, strict=True):
            found[job][strategy] = prediction
            if path := job.path(folder, strategy):
                notes = {"notes": prediction.notes, "skipped": prediction.skipped}
                store.write_arrays(path, {name: getattr(prediction, name) for name in ARRAYS}, notes)
    return [
        Fit(job.data, job.number, job.fold, job.model, name, got)
        for job in plan
        for name, got in found[job].items()
        if got
    ]


def tabulate(done: Iterable[Fit], measures: Sequence[Measure] = scoring.STANDARD) -> pd.DataFrame:
    """A row for each fit. One that could not run has no measures, and says why in `skipped`."""
    return pd.DataFrame([scoring.score(fit, measures) for fit in done])


def run(*studies: Study, measures: Sequence[Measure] = scoring.STANDARD) -> pd.DataFrame:
    return tabulate(fits(*studies), measures)


def _read(path: Path | None) -> Prediction | None:
    if path is None or (content := store.read_arrays(path)) is None or set(content[0]) != set(ARRAYS):
        return None
    fields: dict[str, Any] = content[0] | content[1]
    return Prediction(**fields)


def _fit(
    missing: Mapping[_Job, list[str]], jobs: int | None, scheduler: str | None
) -> Iterator[tuple[_Job, list[Prediction]]]:
    if not missing:
        return
    check_code_is_current()
    # The longest jobs go first, so that no worker is left alone at the end.
    order = sorted(missing, key=lambda job: (-len(job.fold.train), -job.study.learners[job.model].hold_out))
    calls = (
        delayed(_work)(
            index,
            job.data,
            job.study.split,
            job.fold,
            job.study.learners[job.model],
            [job.study.corrections[name] for name in missing[job]],
        )
        for index, job in enumerate(order)
    )
    jobs = jobs or int(os.environ.get("IMBALANCE_JOBS", "-1"))
    with (
        cluster.workers(jobs, scheduler, list({id(job.data): job.data for job in order}.values())),
        tqdm(
            total=sum(map(len, missing.values())),
            desc="Fitting",
            unit="fit",
            leave=False,
            mininterval=1,
        ) as progress,
    ):
        for index, predictions in Parallel(return_as="generator_unordered", batch_size=1)(calls):
            progress.update(len(predictions))
            yield order[index], predictions


def _work(
    index: int, data: Dataset, split: Split, fold: Fold, learner: Learner, corrections: list[Correction]
) -> tuple[int, list[Prediction]]:
    # One thread a fit: the sums then come out the same however many workers there are.
    with _thread_pools().limit(limits=1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Found unknown categories")
        return index, fit_fold(data, split, fold, learner, corrections)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
