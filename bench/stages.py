"""Where the time of the main job goes."""

import cProfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench.measure import one_core
from bulktag.dataset.merge import merge_range
from bulktag.dataset.staging import stage
from bulktag.lexicon.gazetteer import Gazetteer
from bulktag.lexicon.linker import Linker
from bulktag.readers import stream
from bulktag.readers.pubmed import read_records
from bulktag.run import mapping
from bulktag.run.tagging import tag_files
from bulktag.taggers.tagger import Tagger
from bulktag.text.batch import cut


def time_stages(files: Sequence[Path], output: Path, model: str | None) -> dict[str, float]:
    """The seconds in each stage of a real run in this process, on one core. They add up to the whole run.

    The job makes few Python calls for each record, so the profiler costs it little.
    """
    with one_core(), cProfile.Profile() as profile:
        tag_files(files, output, workers=1, model=model)
    totals = {entry.code: entry.totaltime for entry in profile.getstats()}

    def inside(*functions: Callable[..., Any]) -> float:
        return sum(totals.get(function.__code__, 0) for function in functions)

    seconds = {
        "load model and lexicon": inside(mapping.load_tagger),
        "read and checksum": inside(mapping._Hashing.read),
        "inflate": inside(stream._inflate) - inside(stream._ChunkFile.readinto),
    }
    seconds["parse"] = inside(read_records) - seconds["inflate"] - seconds["read and checksum"]
    seconds |= {
        "tokens and sentences": inside(cut),
        "gazetteer": inside(Gazetteer.match),
        "model and mentions": inside(Tagger.tag_records) - inside(cut, Gazetteer.match, Linker.link, Linker.columns),
        "link": inside(Linker.link, Linker.columns),
        "stage events": inside(stage) - inside(read_records, Tagger.tag_records),
        "merge and write Parquet": inside(merge_range),
    }
    seconds["plan, genes table and commit"] = inside(tag_files) - sum(seconds.values())
    return seconds
