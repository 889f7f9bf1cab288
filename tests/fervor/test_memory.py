import weakref

import numpy as np

from fervor.kernel.tables import Identifier
from fervor.memory import laid_out


def identifier(prior):
    return laid_out(Identifier(np.arange(1 << 20), np.ones((3, 32)), np.array([prior])))


def test_arrays_start_on_a_cache_line_in_the_types_that_the_kernel_reads():
    laid = identifier(7)
    assert [array.dtype for array in laid] == [array.dtype for array in Identifier()]
    assert [array.ctypes.data % 64 for array in laid] == [0, 0, 0]
    assert (laid.spellings[-1], laid.fits.sum(), laid.priors[0]) == ((1 << 20) - 1, 96, 7)


def test_equal_arrays_are_held_once_and_only_while_in_use():
    old, new = identifier(1), identifier(2)
    assert new.spellings is old.spellings
    assert (old.priors[0], new.priors[0]) == (1, 2)
    held = weakref.ref(old.spellings)
    del old, new
    assert held() is None
