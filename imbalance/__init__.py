"""Should I rebalance my classes? `audit` answers for a table, `compare_scores` for models already built."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line starts at once.
_PUBLIC = {
    "audit": "advice.audit",
    "compare_scores": "advice.scores",
    "prepare": "advice.preparation",
    "smote": "advice.snippet",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'imbalance' has no attribute {name!r}")
    return getattr(import_module(f"imbalance.{_PUBLIC[name]}"), name)
