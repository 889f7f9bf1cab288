"""Keeping a worker small, and from growing with each backlog."""

import contextlib
import ctypes
import gc
import time

import numpy as np

from fervor.memory import release_freed_memory

M_ARENA_MAX = -8  # of glibc's mallopt


def use_one_heap() -> None:
    """Before any thread starts. glibc gives each a heap, whose free end no trim gives back."""
    with contextlib.suppress(AttributeError, OSError, TypeError):  # any other C library
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    # numpy asks for huge pages under each large array, and the heap keeps them after it is freed.
    np._core.multiarray._set_madvise_hugepage(False)  # type: ignore[attr-defined]


def release_memory_regularly() -> None:
    """It never returns.

    A worker makes too few objects for the collector to come by itself, though a cycle can hold a
    whole post or a Kafka client. And glibc keeps what has been freed.
    """
    while True:
        time.sleep(2)
        gc.collect()
        release_freed_memory()
