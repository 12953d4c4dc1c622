"""Choosing where joblib runs: local processes, or an existing Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from joblib import parallel_config

from imbalance.errors import ImbalanceError
from imbalance.fingerprint import code_digest, library_versions
from imbalance.table import Dataset

CONNECT_SECONDS = 4


@contextmanager
def workers(jobs: int, scheduler: str | None, datasets: list[Dataset]) -> Iterator[None]:
    """Local workers map the datasets from one file; a cluster's workers are each sent them once."""
    scheduler = scheduler or os.environ.get("IMBALANCE_SCHEDULER")
    if not scheduler:
        with parallel_config(backend="loky", n_jobs=jobs, inner_max_num_threads=1):
            try:
                yield
            except BrokenProcessPool as error:
                raise ImbalanceError(
                    "A worker died, perhaps for lack of memory. Run again with --jobs 1; finished fits are kept."
                ) from error
        return
    try:
        from distributed import Client
    except ImportError:
        raise ImbalanceError('A scheduler needs Dask. In the project\'s folder, run: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise ImbalanceError(
            f"No Dask scheduler answers at {scheduler}. Check that it runs, and the address (tcp://host:8786)."
        ) from None
    with client:
        answers = client.run(_environment, on_error="return")
        if not answers:
            raise ImbalanceError(
                f"The scheduler at {scheduler} has no workers. Start some with: dask worker {scheduler}"
            )
        if odd := [address for address, answer in answers.items() if answer != _environment()]:
            raise ImbalanceError(
                f"Worker {odd[0]} has other code or library versions than this machine. Install the same ones there."
            )
        with parallel_config(backend="dask", n_jobs=-1, scatter=datasets):
            yield


def _environment() -> tuple[str, dict[str, str]]:
    # Results are stored under this machine's key, so the workers must match it.
    return code_digest("imbalance.fitting", "imbalance.recipes"), library_versions()
