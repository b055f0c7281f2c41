"""What the user asks for: which papers, and which mentions in them."""

import re
from dataclasses import dataclass

from bulktag.core.errors import RefusedError

Years = tuple[int | None, int | None]


@dataclass(frozen=True)
class Selection:
    pmids: tuple[int, ...] | None = None
    species: tuple[str, ...] = ()  # NCBI Taxonomy IDs or names
    years: Years = (None, None)
    min_score: float = 0
    orthologs: bool = False
    retracted: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise RefusedError(f"--min-score {self.min_score:g}: scores run from 0 to 1.")


def parse_years(text: str | None) -> Years:
    if text is None:
        return None, None
    found = re.fullmatch(r"(\d{4})?(\s*(?:[-–—:]|\.\.)\s*)?(\d{4})?", text.strip())
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise RefusedError(f"--years {text}: give a year or a range, as in 2020, 2010-2020, 2010- or -2020.")
    first, last = (int(year) if year else None for year in (found[1], found[3] if found[2] else found[1]))
    if first and last and first > last:
        raise RefusedError(f"--years {text}: put the earlier year first.")
    return first, last
