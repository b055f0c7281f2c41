"""Map: a worker takes input files from bytes to staged events."""

import gc
import hashlib
import io
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar, cast

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, to_numbers
from bulktag.core.errors import InputError
from bulktag.core.packed import GZIP_MAGIC
from bulktag.dataset import events, layout
from bulktag.dataset.checksums import Checksum
from bulktag.dataset.commit import Draft
from bulktag.dataset.manifest import Input
from bulktag.dataset.merge import Merged, MergeTask, merge_range
from bulktag.dataset.parts import PartWriter
from bulktag.dataset.receipts import Receipt
from bulktag.dataset.staging import stage
from bulktag.run.inputs import published_md5

if TYPE_CHECKING:
    from bulktag.taggers.tagger import Tagger

Item = TypeVar("Item")

_FULL_BATCH = 1000
_SAMPLE = b"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>p53</ArticleTitle>
</Article></MedlineCitation></PubmedArticle><DeleteCitation><PMID>1</PMID></DeleteCitation></PubmedArticleSet>"""
# A tagger learns words as it goes, so threads do not share one.
_held = threading.local()


@dataclass(frozen=True)
class Recipe:
    """How to tag, by the dataset's own copies of the files."""

    digest: str
    model: Path
    base_lexicon: Path
    lexicon: Path | None
    species: int
    keep_text: bool

    @property
    def kernels(self) -> str:
        """A name that recipes share if they call the same kernels."""
        return "-".join(path.name for path in (self.model, self.lexicon) if path)


@dataclass
class MapTask:
    work: Path
    recipe: Recipe
    files: dict[str, Path]  # by the name that the dataset knows each by
    check_md5: bool
    spare_core: bool
    on_batch: Callable[[int, int], None] | None = None  # hears the bytes and records so far, within one process


def map_files(task: MapTask) -> tuple[Receipt, dict[int, str]]:
    """Stage the events of the task's files. Returns the receipt, and the error of each slot that failed."""
    receipt = Receipt(task.recipe.digest, len(task.files))
    errors: dict[int, str] = {}
    tagger = load_tagger(task.recipe)
    batches = _full_batches(_read_files(task, receipt.inputs, errors))
    tagged = (
        (events.from_records(records, tagger.tag_records(records), task.recipe.keep_text), slots)
        for records, slots in (_ahead(batches) if task.spare_core else batches)
    )
    stage(task.work, receipt, tagged)
    return receipt, errors


def merge(task: MergeTask) -> Merged:
    drop_tagger()
    return merge_range(task)


def draft_genes(work: Path, recipe: Recipe) -> Draft:
    from bulktag.lexicon.genes import gene_table

    drop_tagger()
    return PartWriter(layout.part_name(layout.GENES)).write(gene_table(recipe.base_lexicon, recipe.lexicon)).save(work)


def load_tagger(recipe: Recipe) -> "Tagger":
    from bulktag.taggers.tagger import Tagger  # a worker that only merges starts without numba

    if getattr(_held, "recipe", None) != recipe:
        drop_tagger()
        _held.tagger = Tagger(recipe.model, recipe.lexicon, recipe.species, base_lexicon=recipe.base_lexicon)
        _held.recipe = recipe
    return cast(Tagger, _held.tagger)


def warm_up(recipe: Recipe) -> None:
    """Call every kernel that `map_files` does."""
    from bulktag.readers.pubmed import read_records
    from bulktag.taggers import tagger

    list(read_records(io.BytesIO(_SAMPLE), "sample"))
    tagger.warm_up(load_tagger(recipe))
    drop_tagger()


def drop_tagger() -> None:
    """Give the tagger's memory back, for a merge to use."""
    if getattr(_held, "tagger", None):
        _held.tagger = _held.recipe = None
        gc.collect()
    pa.default_memory_pool().release_unused()


class _Hashing:
    """A file that works out its checksums as it is read."""

    def __init__(self, file: BinaryIO, with_md5: bool) -> None:
        self._file, self._head, self._tail = file, b"", b""
        self.checksum = Checksum()
        self.md5 = hashlib.md5(usedforsecurity=False) if with_md5 else None

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self._head, self._tail = (self._head + data[:2])[:2], (self._tail + data[-8:])[-8:]
        self.checksum.update(data)
        if self.md5:
            self.md5.update(data)
        return data

    def content(self) -> str:
        return self._tail.hex() if self._head == GZIP_MAGIC else self.checksum.gzip_trailer()


def _read_files(
    task: MapTask, inputs: dict[int, Input], errors: dict[int, str]
) -> Iterator[tuple[pa.RecordBatch, int]]:
    from bulktag.readers.pubmed import read_records

    for slot, (name, path) in enumerate(task.files.items()):
        try:
            expected = _expected_md5(path) if task.check_md5 else None
            with path.open("rb") as file:
                mtime_ns = os.fstat(file.fileno()).st_mtime_ns
                hashing, total, deletions = _Hashing(file, bool(expected)), 0, 0
                for batch in read_records(cast(BinaryIO, hashing), name):
                    total, deletions = total + len(batch), deletions + int(to_numbers(batch["deleted"]).sum())
                    if task.on_batch and len(task.files) == 1:
                        task.on_batch(hashing.checksum.size, total - deletions)
                    yield batch, slot
            if hashing.md5 and hashing.md5.hexdigest() != expected:
                raise InputError(f"{name}: does not match the checksum in its .md5 file. Download both again.")
            checksum = hashing.checksum
            inputs[slot] = Input(
                name, checksum.size, mtime_ns, str(checksum), hashing.content(), total - deletions, deletions
            )
        except InputError as error:
            errors[slot] = str(error)
        except OSError as error:
            errors[slot] = (
                f"{error.filename or name}: cannot be read ({error.strerror}). Put that right, and run again."
            )


def _expected_md5(path: Path) -> str | None:
    for side_file in (Path(f"{path}.md5"), Path(f"{path}.MD5")):
        if side_file.is_file():
            with side_file.open("rb") as file:
                if digest := published_md5(file.read(4096)):
                    return digest
            raise InputError(f"{side_file}: holds no MD5 checksum. Download it again, or delete it.")
    return None


def _full_batches(batches: Iterator[tuple[pa.RecordBatch, int]]) -> Iterator[tuple[pa.RecordBatch, Array]]:
    """Join the small batches of small files, since each call of the tagger has its price."""
    held: list[tuple[pa.RecordBatch, int]] = []
    rows = size = 0
    for batch, slot in batches:
        held.append((batch, slot))
        rows, size = rows + len(batch), size + batch.get_total_buffer_size()
        if rows >= _FULL_BATCH or size >= _FULL_BATCH * 2000:
            yield _joined(held)
            held, rows, size = [], 0, 0
    if rows:
        yield _joined(held)


def _joined(held: list[tuple[pa.RecordBatch, int]]) -> tuple[pa.RecordBatch, Array]:
    batches, slots = zip(*held, strict=True)
    (joined,) = pa.Table.from_batches(batches).combine_chunks().to_batches()
    return joined, np.repeat(slots, list(map(len, batches)))


def _ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Make the next item on another thread while this one is used. Inflating and kernels both release the GIL."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
