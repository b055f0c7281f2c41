import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bulktag.core.arrays import from_list
from bulktag.core.hashing import distinct, find_all, hash_strings, index_hashes

HASHES = st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 9), max_size=40)


@given(HASHES, HASHES)
def test_an_index_agrees_with_a_list(held, others):
    index = index_hashes(distinct(np.array(held, np.uint64)))
    ordered = sorted(set(held))
    expected = [ordered.index(value) if value in ordered else -1 for value in held + others]
    assert find_all(index, np.array(held + others, np.uint64)).tolist() == expected


def test_the_hash_that_stored_files_rely_on_stays_the_same():
    assert hash_strings(from_list(["p53"])).tolist() == [0x114B1C200D4E9BE8]
