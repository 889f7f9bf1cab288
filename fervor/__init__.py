"""Reviews in, scores out: `Classifier.load().score(texts)`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fervor.classifier import Classifier
    from fervor.errors import FervorError
    from fervor.explanation import Explanation
    from fervor.scores import Scores

__all__ = ["Classifier", "Explanation", "FervorError", "Scores"]


def __getattr__(name: str) -> Any:
    # On demand, as numba takes longer to import than `fervor --help` may take to answer.
    if name in __all__:
        return getattr(importlib.import_module("fervor.classifier"), name)
    raise AttributeError(f"module 'fervor' has no attribute {name!r}")
