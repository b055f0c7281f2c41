import numba
import numpy as np
import pytest

from bulktag.taggers.document import gather_pool
from bulktag.taggers.lattice import Candidates
from tests.text.support import Cut


@numba.njit
def pool_of(facts, batch, found, in_name):
    return gather_pool(facts, batch, found, in_name)


@pytest.mark.parametrize("between", [0, 1023])
def test_the_repeats_of_a_name_do_not_depend_on_how_types_are_numbered(between):
    cut = Cut(" ".join(["WAS", *(f"w{number}" for number in range(between)), "was", "WAS"]))
    sure = Candidates(np.array([0], np.int32), np.array([1], np.int32), np.array([0.9], np.float32))
    pool = pool_of(cut.vocabulary.types.facts, cut.batch, sure, np.zeros(between + 3, np.float32))
    assert cut.runs(pool.first, pool.stop) == ["WAS", "WAS"]
