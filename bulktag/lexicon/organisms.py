"""Indexing the names of organisms and cell lines."""

import re

import numpy as np
import pyarrow as pa

from bulktag.core.hashing import index_hashes
from bulktag.lexicon.facts import CUES
from bulktag.lexicon.lexicon import Cue, Organisms
from bulktag.lexicon.spelling import spell_names
from bulktag.text.vocabulary import Vocabulary

_FORMAL = ("scientific", "common")
_BINOMIAL = re.compile(r"^([A-Z])[a-z]+( [a-z]{4,})$")
_PIECE = re.compile(r"\d+|[^\W\d_]+")  # `MCF7` is also written `MCF-7`


def index_organisms(organisms: pa.Table, vocabulary: Vocabulary) -> Organisms:
    """Of rows with one name the first wins, but formal names come last."""
    given = [(row["name"], row["tax_id"], row["kind"]) for row in organisms.to_pylist()]
    # Any name of an organism that is a subject of study says as much as those that mark it as one.
    subjects = {tax_id: kind for _, tax_id, kind in given if kind in ("organism", "vertebrate")}
    given.sort(key=lambda row: row[2] in _FORMAL)
    rows = [(name, taxon, CUES[subjects.get(taxon, kind) if kind in _FORMAL else kind]) for name, taxon, kind in given]
    rows += [(_BINOMIAL.sub(r"\1.\2", name), taxon, cue) for name, taxon, cue in rows]  # S. pombe
    rows += [(name[: piece.end()], 0, Cue.BYSTANDER) for name, _, _ in rows for piece in _PIECE.finditer(name)]

    spelled = spell_names(pa.array([row[0] for row in rows], pa.string()), vocabulary)
    keys, firsts = np.unique(spelled.key, return_index=True)
    tax_ids, cues = (np.array([row[column] for row in rows], np.int32)[firsts] for column in (1, 2))
    return Organisms(index_hashes(keys), tax_ids, cues.astype(np.uint8), spelled.style[firsts])
