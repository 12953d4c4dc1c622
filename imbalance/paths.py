"""Where data and results live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

CHECKOUT = Path(__file__).resolve().parent.parent


def home() -> Path:
    """`IMBALANCE_HOME`, else the checkout, else (when installed) the user's cache folder."""
    if named := os.environ.get("IMBALANCE_HOME"):
        return Path(named)
    return (
        CHECKOUT
        if (CHECKOUT / "run.py").exists() and (CHECKOUT / "_quarto.yml").exists()
        else user_cache_path("imbalance")
    )


def raw_data() -> Path:
    return home() / "data" / "raw"


def cache() -> Path:
    """Everything that can be made again. Safe to delete."""
    return Path(os.environ.get("IMBALANCE_CACHE") or home() / "data" / "cache")


def committed_results() -> Path:
    return home() / "data" / "results"
