"""Regular expressions of a recipe, tried on many word types at once."""

import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array, to_numbers


def matching(spellings: pa.Array, pattern: str) -> Array:
    """Whether each word matches from its start, as with `re.match`. Arrow's engine never backtracks."""
    return to_numbers(pc.match_substring_regex(spellings, f"^(?:{pattern})"))
