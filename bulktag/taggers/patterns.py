"""Regular expressions of a recipe, tried on many word types at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array, numbers_from_arrow


def matching(spellings: pa.Array, pattern: str) -> Array:
    """Whether each word matches from its start, as with `re.match`. Arrow's engine never backtracks."""
    return numbers_from_arrow(pc.match_substring_regex(spellings, f"^(?:{pattern})").cast(pa.uint8()), np.bool_)
