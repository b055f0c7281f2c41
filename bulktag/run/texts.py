"""Tagging a user's own texts in order, on all cores and in flat memory."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from functools import cache
from pathlib import Path

import pyarrow as pa

from bulktag.readers.texts import Texts
from bulktag.run.machine import default_workers
from bulktag.run.pool import Pool, WorkerLostError
from bulktag.taggers.mentions import MENTION_FIELDS
from bulktag.taggers.tagger import Tagger

TaggerArguments = tuple[str | None, Path | None, int]  # model, lexicon, species

# This process tags the first texts itself, so that workers find the kernels compiled. Starting them costs as much as
# tagging some 30 MB, so unless they are asked for, it goes on for longer.
_ASKED_POOL_BYTES, _POOL_BYTES = 4 << 20, 64 << 20


def tag_texts(
    texts: Texts, arguments: TaggerArguments, workers: int | None = None
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """The schema and the batches of the mentions, each led by the keys of its text."""
    schema = pa.schema([*texts.keys, *MENTION_FIELDS])
    tables = _tag_all(texts.batches, Tagger(*arguments), arguments, workers)
    return schema, (batch for table in tables for batch in table.cast(schema).to_batches())


def _tag_all(
    batches: Iterator[pa.RecordBatch], tagger: Tagger, arguments: TaggerArguments, asked: int | None
) -> Iterator[pa.Table]:
    size, workers = 0, asked or default_workers()
    for batch in batches:
        yield _tag(tagger, batch)
        size += batch.nbytes
        if workers > 1 and size > (_ASKED_POOL_BYTES if asked else _POOL_BYTES):
            yield from _tag_in_pool(batches, arguments, workers)


def _tag_in_pool(batches: Iterator[pa.RecordBatch], arguments: TaggerArguments, workers: int) -> Iterator[pa.Table]:
    in_flight: deque[Future[pa.Table]] = deque()
    try:
        with Pool(workers) as pool:
            for batch in batches:
                in_flight.append(pool.submit(_tag_in_worker, arguments, batch))
                if len(in_flight) > 2 * workers:
                    yield in_flight.popleft().result()
            yield from (future.result() for future in in_flight)
    except WorkerLostError as error:
        raise WorkerLostError(f"A worker {error}. Run again with fewer --workers.") from None


_workers_tagger = cache(Tagger)


def _tag_in_worker(arguments: TaggerArguments, batch: pa.RecordBatch) -> pa.Table:
    return _tag(_workers_tagger(*arguments), batch)


def _tag(tagger: Tagger, batch: pa.RecordBatch) -> pa.Table:
    mentions = tagger.tag_batch(batch["text"])
    keys = pa.table(batch).drop_columns("text").take(mentions["index"])
    return pa.table(keys.columns + mentions.columns[1:], keys.column_names + mentions.column_names[1:])
