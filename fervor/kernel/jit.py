"""How the kernel is compiled, and where the machine code is kept between runs."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from fervor.kernel.compiler import OuterCompiler, inner

# numba notices a change to a cached function's own file but not to the files that it calls,
# so the cache is named for all of them. It is the user's, as an install may be read-only.
_FILES = [*sorted(Path(__file__).parent.glob("*.py")), Path(__file__).parents[1] / "labels.py"]
_SOURCES = b"".join(path.read_bytes() for path in _FILES)
_CACHE = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("fervor")) / (
    "kernel-" + hashlib.sha256(_SOURCES).hexdigest()[:16]
)
_OPTIONS = {"nogil": True, "error_model": "numpy"}


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all of its compiler, for 0.3 s and 60 MB. This needs none."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def entry(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that Python calls. Plain `numba.njit` cannot link a `step`."""
    compiled = numba.njit(pipeline_class=OuterCompiler, **_OPTIONS, **options)(function)
    others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    with contextlib.suppress(RuntimeError):  # nowhere to write: compile in each process
        compiled._cache = _Cache(function)
    numba.config.CACHE_DIR = others
    return compiled


def kernel_entry(function: Callable[..., Any]) -> Any:
    """An `entry` that allocates nothing, and whose work is done by `step`s."""
    return entry(function, _nrt=False, no_cfunc_wrapper=True)


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only the kernel calls.

    It allocates nothing, and so is spared an atomic count on every array that it is handed.
    """
    return inner(function, _nrt=False, forceinline=True, **_OPTIONS)


def subroutine(function: Callable[..., Any]) -> Any:
    """A `step` that is never inlined: a copy in each caller would only slow the compiler."""
    return inner(function, _nrt=False, **_OPTIONS)
