"""The one path from text to mentions."""

import threading
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array, Strings, from_arrow, from_list, numbers_to_arrow, to_arrow, to_numbers
from bulktag.core.errors import InputError, RefusedError
from bulktag.lexicon.gazetteer import ANY_TRAIT, Gazetteer
from bulktag.lexicon.lexicon import LISTED, Lexicon, Names, load_lexicon
from bulktag.lexicon.linker import Linker, Links
from bulktag.lexicon.taxa import HUMAN_TAXON
from bulktag.taggers.brill_bayes import BrillBayes
from bulktag.taggers.catalog import BUNDLED_LEXICON, model_path
from bulktag.taggers.dictionary import Dictionary
from bulktag.taggers.locate import NOTHING, Located, locate
from bulktag.taggers.mentions import INDEX_FIELD, MENTION_FIELDS, SECTION_FIELD, Mention
from bulktag.taggers.model import Model, load_model
from bulktag.taggers.spans import outside_labels, overlay, without_stopped
from bulktag.taggers.two_pass import TwoPass, TwoPassTables
from bulktag.text.batch import Batch, Spans, cut
from bulktag.text.vocabulary import Vocabulary

MAX_TEXT_BYTES = 40_000_000  # above any PubMed record that is read

_BATCH_BYTES = 1 << 20  # enough to hide the cost of Python, and small enough for the processor's cache
_SCHEMA = pa.schema([INDEX_FIELD, SECTION_FIELD, *MENTION_FIELDS])
_SECTIONS = to_arrow(from_list(["title", "abstract"]))
_SPACE = to_arrow(from_list([" "]))[0]


class Finder(Protocol):
    def find(self, batch: Batch) -> Spans: ...


class _Titled(NamedTuple):
    """What records have beside their text."""

    title_sizes: Array
    label_offsets: Array
    label_chars: Array


class Tagger:
    """Finds and links gene names. Make one and keep it: it gets quicker as it meets words again.

    `model` is a bundled model's name or a model file, `lexicon` a lexicon file that adds to the bundled one, and
    `species` the NCBI Taxonomy ID to assume where a text names none.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        lexicon: str | PathLike[str] | None = None,
        species: int = HUMAN_TAXON,
        *,
        base_lexicon: Path = BUNDLED_LEXICON,
    ) -> None:
        self._arguments = (model, lexicon, species), {"base_lexicon": base_lexicon}
        self.model, names, base, own = check(
            model_path(model), base_lexicon, None if lexicon is None else Path(lexicon), species
        )
        self._lock = threading.Lock()  # the vocabulary changes as it reads
        self._vocabulary = vocabulary = Vocabulary()
        self._finder = make_finder(self.model, names, vocabulary)
        self._stop_list = own.names.look_ups if own and own.has_stopped else None
        self._own_names = None
        if own and own.has_listed:
            self._own_names = Dictionary(Gazetteer(own.names, vocabulary), LISTED, base.names, vocabulary)
        self._linker = Linker(base, own, species, vocabulary)

    def __getstate__(self) -> Any:
        return self._arguments

    def __setstate__(self, arguments: Any) -> None:
        Tagger.__init__(self, *arguments[0], **arguments[1])

    def tag(self, text: str) -> list[Mention]:
        """The mentions in one text, in order."""
        text = _text_or_nothing(text)
        found, links = self._find(from_list([text]))
        offsets = zip(found.start_char.tolist(), found.end_char.tolist(), strict=True)
        rows = zip(found.sentence.tolist(), offsets, found.score.tolist(), self._linker.values(links), strict=True)
        return [
            Mention(sentence, start, end, text[start:end], score, *ids) for sentence, (start, end), score, ids in rows
        ]

    def tag_batch(self, texts: Iterable[str | None] | pa.Array | pa.ChunkedArray) -> pa.Table:
        """The mentions in many texts: the text's `index`, then the fields of `Mention`. None counts as empty."""
        return self._table(_as_strings(texts)).drop_columns("section")

    def tag_tokenized(self, sentences: Iterable[list[str]]) -> pa.Table:
        """As `tag_batch` on the tokens joined by spaces, but keeping these tokens and sentences."""
        return self._table(from_list(map(" ".join, sentences)), pretokenized=True).drop_columns("section")

    def tag_records(self, records: pa.RecordBatch) -> pa.Table:
        """As `tag_batch` on each record's `title`, a space and its `abstract`, with `section`, and sparing `labels`."""
        texts = from_arrow(pc.binary_join_element_wise(records["title"], records["abstract"], _SPACE))
        labels = records["labels"]
        numbers = (pc.binary_length(records["title"]), labels.offsets, labels.values)
        return self._table(texts, _Titled(*(to_numbers(column).astype(np.int64) for column in numbers)))

    def _table(self, texts: Strings, titled: _Titled | None = None, pretokenized: bool = False) -> pa.Table:
        batches = []
        for first, stop in _batch_bounds(texts.offsets):
            offsets = texts.offsets[first : stop + 1]
            part = Strings(texts.data[offsets[0] : offsets[-1]], offsets - offsets[0])
            titles = titled and _Titled(
                titled.title_sizes[first:stop], titled.label_offsets[first : stop + 1], titled[2]
            )
            found, links = self._find(part, titles, pretokenized)
            index, *numbers = map(numbers_to_arrow, (found.text_index + first, found.sentence, *found[3:5]))
            section = _SECTIONS.take(numbers_to_arrow(found.in_abstract))
            columns = [index, section, *numbers, to_arrow(found.text), numbers_to_arrow(found.score)]
            batches.append(pa.RecordBatch.from_arrays(columns + self._linker.columns(links), schema=_SCHEMA))
        return pa.Table.from_batches(batches, _SCHEMA)

    def _find(self, texts: Strings, titled: _Titled | None = None, pretokenized: bool = False) -> tuple[Located, Links]:
        if len(texts.data) > MAX_TEXT_BYTES:
            raise InputError(f"A text has {len(texts.data):,} bytes, and the limit is {MAX_TEXT_BYTES:,}. Split it.")

        def work() -> tuple[Located, Links]:
            batch = cut(texts, self._vocabulary, titled.title_sizes if titled else None, pretokenized)
            spans = self._finder.find(batch)
            if self._stop_list:
                spans = without_stopped(spans, self._stop_list, self._vocabulary.types.facts, batch.tokens)
            if self._own_names:
                spans = overlay(spans, self._own_names.find(batch))
            if titled:
                spans = outside_labels(spans, batch, titled.label_offsets, titled.label_chars)
            links = self._linker.link(batch, spans)
            return locate(batch, spans, links.span) if len(links.span) else NOTHING, links

        with self._lock:
            found = self._vocabulary.with_room(work)
            self._vocabulary.shrink()
            return found


def make_finder(model: Model, names: Names, vocabulary: Vocabulary) -> Finder:
    gazetteer = Gazetteer(names, vocabulary)
    if model.tables is None:
        return Dictionary(gazetteer, ANY_TRAIT, names, vocabulary)
    if isinstance(model.tables, TwoPassTables):
        return TwoPass(model.tables, gazetteer, vocabulary)
    return BrillBayes(model.tables, gazetteer, vocabulary)


def check(
    model_file: Path, base_lexicon: Path, lexicon: Path | None = None, species: int = HUMAN_TAXON
) -> tuple[Model, Names, Lexicon, Lexicon | None]:
    """Open a model, the names that its features use, and both lexicons; or refuse."""
    model, base = load_model(model_file), load_lexicon(base_lexicon)
    if model.names is None and model.names_digest not in (None, base.names_digest):
        raise RefusedError(
            f"{model_file}: this model belongs with another release's bundled lexicon. "
            "Give a bundled model by its name, or train it again."
        )
    own = None if lexicon is None else load_lexicon(lexicon)
    known = {HUMAN_TAXON, *base.genes.species.tolist(), *(own.genes.species.tolist() if own else ())}
    if int(species) not in known:
        listed = ", ".join(map(str, sorted(known)[:40])) + ", ..." * (len(known) > 40)
        raise RefusedError(
            f"The lexicon has no genes of species {species}. Give one of these NCBI Taxonomy IDs: {listed}. "
            "For another, build a lexicon from its gene_info file and give that as well."
        )
    return model, model.names or base.names, base, own


def warm_up(tagger: Tagger) -> None:
    """Make `tagger` call every kernel that it needs."""
    text = to_arrow(from_list(["Tumour necrosis factor (TNF) and IL-6 bind p53 in mice."]))
    labels = pa.ListArray.from_arrays(numbers_to_arrow(np.array([0, 2], np.int32)), numbers_to_arrow(np.arange(2)))
    tagger.tag_records(pa.record_batch([text, text, labels], names=["title", "abstract", "labels"]))


def _as_strings(texts: Any) -> Strings:
    if isinstance(texts, str):
        raise TypeError("tag_batch takes many texts; for one, use tag")
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        try:
            strings = texts.cast(pa.large_string()).fill_null(_SPACE.cast(pa.large_string()))
            strings.validate(full=True)  # Arrow's readers take on trust that strings are UTF-8, and so do kernels
        except pa.ArrowInvalid as error:
            raise InputError(f"The texts are not valid UTF-8 ({error}). Decode them to strings first.") from None
        return from_arrow(strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings)
    return from_list(map(_text_or_nothing, texts))


def _text_or_nothing(text: object) -> str:
    if isinstance(text, str):
        return text
    if text is None or str(text) in ("nan", "<NA>"):  # how pandas leaves an empty cell
        return ""
    raise TypeError(f"A text must be a string, not {type(text).__name__}")


def _batch_bounds(offsets: Array) -> Iterator[tuple[int, int]]:
    first = 0
    while first < len(offsets) - 1:
        stop = max(first + 1, int(np.searchsorted(offsets, offsets[first] + _BATCH_BYTES, "right")) - 1)
        yield first, stop
        first = stop
