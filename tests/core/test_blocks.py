import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bulktag.core.blocks import true_places

places_of = numba.njit(true_places.py_func)


@given(st.lists(st.booleans(), max_size=100), st.integers(1, 40))
def test_true_places_are_numpys(flags, run):
    flags = np.repeat(np.array(flags, bool), run)
    assert places_of(flags).tolist() == np.flatnonzero(flags).tolist()
