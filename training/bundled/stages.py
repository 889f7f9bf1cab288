"""The stages of a long job, each kept on disk, so that the job can be stopped and resumed."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

from training.progress import step

P = ParamSpec("P")
T = TypeVar("T")


class Stages:
    """A stage runs unless its file is there, and no older than those of the stages before it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._latest = folder, 0

    def __call__(self, name: str, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        path = self._folder / f"{name}.pickle"
        if not path.exists() or path.stat().st_mtime_ns < self._latest:
            with step(f"Stage {name}"):
                partial = path.with_suffix(".partial")
                partial.write_bytes(pickle.dumps(work(*args, **kwargs)))
                partial.replace(path)
        self._latest = path.stat().st_mtime_ns
        return pickle.loads(path.read_bytes())
