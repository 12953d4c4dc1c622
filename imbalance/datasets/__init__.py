"""Datasets by name."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from imbalance import paths
from imbalance.datasets import collection, published, sparkov, teaching
from imbalance.datasets.sources import Source, kept
from imbalance.errors import InputError
from imbalance.fingerprint import code_digest, digest, file_digest, library_versions
from imbalance.table import Dataset


def _sparkov() -> Dataset:
    key = digest(code_digest(sparkov.__name__), file_digest(sparkov.SPENDING), library_versions())
    return kept("Sparkov", key, lambda: sparkov.study_sample(sparkov.simulate()))


SOURCES: dict[str, Source] = {
    source.name: source
    for source in (published.GMSC, published.FRAUD, published.ADULT, sparkov.KAGGLE, *collection.SOURCES)
}
GENERATED: dict[str, Callable[[], Dataset]] = {
    "Sparkov": _sparkov,
    "Clouds": teaching.clouds,
    "Digits": teaching.digits,
}
FOUR = ("Adult", "GMSC", "Sparkov", "Fraud")  # From the most positives per row to the fewest.


def load(name: str, data_dir: str | Path | None = None) -> Dataset:
    """A dataset by name, in any letter case. Files in `data_dir` (default `data/raw`) are used before any download."""
    known = {spelled.casefold(): spelled for spelled in (*SOURCES, *GENERATED)}
    if name.casefold() not in known:
        raise InputError(f"There is no dataset {name!r}. Choose from {', '.join(known.values())}.")
    if data_dir is not None and not Path(data_dir).is_dir():
        raise InputError(f"data_dir must be a folder; {data_dir} is not one.")
    name, folder = known[name.casefold()], Path(data_dir or paths.raw_data())
    return _load(name, folder, tuple((path, path.stat().st_mtime_ns) for path in sorted(folder.glob("*.csv"))))


@cache
def _load(name: str, folder: Path, file_times: object) -> Dataset:
    # `file_times` is there so that a live notebook sees an edited file.
    data = GENERATED[name]() if name in GENERATED else SOURCES[name].load(folder)
    data.X.flags.writeable = data.y.flags.writeable = False
    return data
