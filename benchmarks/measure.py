"""Wall time, CPU time and memory, worker processes included."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
from joblib.externals.loky import get_reusable_executor


@dataclass(frozen=True)
class Timed:
    result: Any
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s (CPU {self.cpu:.1f} s)"


def timed(job: Callable[..., Any], *arguments: Any, **options: Any) -> Timed:
    """Workers are started inside the timing, and ended after it so that their CPU time is counted."""
    cpu, start = sum(os.times()[:4]), time.perf_counter()
    result = job(*arguments, **options)
    wall = time.perf_counter() - start
    get_reusable_executor(reuse=True).shutdown()
    return Timed(result, wall, sum(os.times()[:4]) - cpu)


def compare(name: str, ours: Timed, plain: Timed, agreement: str, agrees: bool) -> None:
    print(f"{name}: ours {ours}, plain {plain}, {plain.wall / ours.wall:.1f}x; {agreement}", flush=True)
    if not agrees:
        sys.exit("The answers differ, so that ratio means nothing.")


@contextlib.contextmanager
def nothing_stored() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, IMBALANCE_CACHE=folder):
        yield Path(folder)


def command(name: str, *arguments: object, program: tuple[str, ...] = ("-m", "imbalance_site"), **options: Any) -> None:
    """Time a command. Memory is the peak proportional set size of all its processes, so shared pages count once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *program, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **options,
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            process.wait(0.25)
        with contextlib.suppress(psutil.Error):
            sizes = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(getattr(size, "pss", size.uss) for size in sizes))
    if process.wait():
        sys.exit(f"{name} failed.")
    print(f"{name}: {time.perf_counter() - start:.2f} s, {peak / 1e9:.2f} GB", flush=True)
