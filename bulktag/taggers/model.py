"""A trained model and its file."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bulktag.core import plain_pickle
from bulktag.core.arrays import Array
from bulktag.lexicon.lexicon import Names
from bulktag.taggers.brill_bayes import BrillBayesTables
from bulktag.taggers.two_pass import TwoPassTables

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Model:
    tables: BrillBayesTables | TwoPassTables | None  # None is the gazetteer alone
    # The lexicon of its features. A bundled model ships beside that lexicon, and holds just the digest.
    names: Names | None
    names_digest: str | None
    recipe: str  # as it was written
    corpora: list[dict[str, Any]]
    fingerprints: Array  # of the training text
    packed_findings: Array  # compressed, since tagging has no use for them

    def findings(self) -> dict[str, Any]:
        """What training learned, in words: rules, counts and the most telling features."""
        return dict(json.loads(zlib.decompress(self.packed_findings.data)))


def pack_findings(findings: dict[str, Any]) -> Array:
    return np.frombuffer(zlib.compress(json.dumps(findings).encode()), np.uint8)


def save_model(model: Model, path: Path) -> None:
    plain_pickle.save(path, "model", FORMAT_VERSION, model)


def load_model(path: Path) -> Model:
    return plain_pickle.load(path, "model", FORMAT_VERSION, Model)
