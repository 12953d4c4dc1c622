"""Tables that are computed once for given data, code and libraries."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from imbalance import datasets, paths, store
from imbalance.fingerprint import check_code_is_current, code_digest, digest, library_versions


def remembered(key: str, compute: Callable[[], pd.DataFrame], path: Path | None = None) -> pd.DataFrame:
    """The table stored under `key`, computing it first if need be."""
    path = path or paths.cache() / "tables" / f"{key}.csv"
    if (table := store.read_table(path, key)) is not None:
        return table
    check_code_is_current()
    return store.write_table(path, key, compute())


@dataclass(frozen=True)
class StoredTable:
    """Call it for its table. Made by `stored`."""

    function: Callable[..., pd.DataFrame]
    dataset_names: tuple[str, ...]
    commit: bool

    @property
    def key(self) -> str:
        data = [datasets.load(name).digest for name in self.dataset_names]
        code = code_digest(self.function.__module__, "imbalance.fitting", "imbalance.scoring")
        return digest(self.function.__name__, data, code, library_versions())

    @property
    def committed_path(self) -> Path:
        return paths.committed_results() / f"{self.function.__name__}.csv"

    def __call__(self) -> pd.DataFrame:
        use_committed = self.commit and not os.environ.get("IMBALANCE_REFIT")
        return remembered(self.key, self._compute, self.committed_path if use_committed else None)

    def _compute(self) -> pd.DataFrame:
        print(f"Computing {self.function.__name__}", file=sys.stderr)
        return self.function(*(datasets.load(name) for name in self.dataset_names))


def stored(*dataset_names: str, commit: bool = True) -> Callable[[Callable[..., pd.DataFrame]], StoredTable]:
    """Store what a function of the named datasets returns; with `commit`, under `data/results/`."""
    return lambda function: StoredTable(function, dataset_names, commit)
