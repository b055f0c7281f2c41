import tempfile
from pathlib import Path
from unittest import mock

import duckdb
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.dataset import merge, staging
from bulktag.dataset.verify import verify
from bulktag.run import stages
from bulktag.run.tagging import tag_files
from tests.run.support import GENES, Record, deletion, nlm, replay, rows, snapshot, titles, write

records = st.builds(
    Record,
    pmid=st.sampled_from([1, 2, 60_000, 99_999, 100_000, 41_000_001]),
    title=st.sampled_from([None, None, "TP53 at work", "BRCA1 and MDM2", "Withdrawn"]),
    version=st.sampled_from([1, 1, 2, 3]),
    abstract=st.sampled_from(["", "Levels of MDM2 rose."]),
)
histories = st.lists(st.lists(records, min_size=1, max_size=8), min_size=1, max_size=6)


@given(histories, st.data(), st.booleans(), st.booleans(), st.booleans())
def test_any_history_in_any_runs_equals_a_replay(small_bundle, history, data, numbered, keep_text, in_crumbs):
    order = data.draw(st.permutations(range(len(history)))) if numbered else range(len(history))
    run_ends = data.draw(st.sets(st.sampled_from(order)))
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch("os.fsync"),
        mock.patch.object(merge, "WINDOW_BYTES", 3000 if in_crumbs else merge.WINDOW_BYTES),
        mock.patch.object(staging, "_PIECE_ROWS", 2 if in_crumbs else 100),
        mock.patch.object(staging, "_PARQUET_ROWS", 2),
        mock.patch.object(stages, "_TASK_BYTES", 1 if in_crumbs else 1 << 20),
    ):
        folder, out, run = Path(scratch), Path(scratch, "out"), []
        for index in order:
            events = history[index]
            run.append(nlm(folder, index + 1, *events) if numbered else write(folder / f"{index}.xml", *events))
            if index in run_ends or index == order[-1]:
                tag_files(run, out, workers=1, keep_text=keep_text)
                run = []

        current = replay(history)
        documents = [(r["pmid"], r["title"], r["version"], r["has_abstract"]) for r in rows(out, "documents")]
        assert documents == [(r.pmid, r.title, r.version, bool(r.abstract)) for r in current]
        assert [(r["pmid"], r["text"]) for r in rows(out, "mentions")] == [
            (r.pmid, word) for r in current for word in f"{r.title} {r.abstract}".split() if word in GENES
        ]
        texts = [tuple(row.values()) for row in rows(out, "texts")]
        assert texts == [(r.pmid, r.title, r.abstract) for r in current if keep_text]
        assert verify(out).problems == []


def test_rows_have_every_column(tag, folder, out):
    tag(write(folder / "a.xml", Record(7, "On TP53", abstract="It binds MDM2.")))
    assert rows(out, "documents") == [
        {"pmid": 7, "version": 1, "year": 2001, "journal": "J Test", "title": "On TP53"}
        | {"publication_types": ["Review"], "has_abstract": True, "mention_count": 2}
    ]
    mentions = duckdb.sql(f"FROM '{out}/mentions/*.parquet'")
    assert " ".join(f"{name}:{kind}" for name, kind in zip(mentions.columns, mentions.types, strict=True)) == (
        "pmid:BIGINT year:SMALLINT section:VARCHAR sentence:INTEGER start_char:INTEGER end_char:INTEGER text:VARCHAR "
        "score:FLOAT gene_id:BIGINT symbol:VARCHAR tax_id:INTEGER family:VARCHAR source_id:VARCHAR"
    )
    assert [row[:7] for row in mentions.fetchall()] == [
        (7, 2001, "title", 0, 3, 7, "TP53"),
        (7, 2001, "abstract", 1, 17, 21, "MDM2"),
    ]
    assert {row["symbol"]: row["gene_id"] for row in rows(out, "genes")} == GENES
    assert (
        pq.ParquetFile(out / "documents/pmid-000000000.parquet").metadata.row_group(0).column(0).compression == "ZSTD"
    )


def test_a_revision_without_genes_drops_the_old_mentions(tag, folder, out):
    tag(nlm(folder, 1, Record(1)))
    summary = tag(nlm(folder, 2, Record(1, "Withdrawn")))
    assert (summary.added, summary.revised, summary.mentions, rows(out, "mentions")) == (0, 1, 0, [])


def test_deleting_an_unknown_record_is_only_counted(tag, folder, out):
    tag(nlm(folder, 1, Record(1), Record(2)))
    summary = tag(nlm(folder, 2, deletion(1), deletion(900_000)))
    assert (summary.deletions, summary.removed, summary.unknown_deletions) == (2, 1, 1)
    assert [path.name for path in (out / "documents").iterdir()] == ["pmid-000000000.parquet"]


def test_a_deleted_version_uncovers_the_one_below(tag, folder, out):
    steps = [
        ([Record(1, "TP53 first"), Record(1, "MDM2 second", 2)], "MDM2"),
        ([Record(1, "BRCA1 revised")], "MDM2"),
        ([deletion(1, 2)], "BRCA1"),
    ]
    for number, (events, gene) in enumerate(steps, 1):
        tag(nlm(folder, number, *events))
        assert [row["text"] for row in rows(out, "mentions")] == [gene]


def test_unchanged_tables_are_left_alone_but_the_ledger_moves_on(tag, folder, out):
    tag(nlm(folder, 1, Record(1), Record(200_000)), keep_text=True)
    before = snapshot(out)
    tag(nlm(folder, 3, Record(1)))
    changed = {str(path.relative_to(out)) for path, stamp in snapshot(out).items() if before.get(path) != stamp}
    assert changed == {"_bulktag/manifest.json", "_bulktag/ledger/pmid-000000000.part"}
    tag(nlm(folder, 2, Record(1, "Stale")))
    assert titles(out)[1] == "TP53 at work"


@pytest.mark.parametrize("pmid", [5, 4_200_000])
def test_a_table_with_no_rows_keeps_its_schema(tag, folder, out, pmid):
    tag(write(folder / "a.xml", Record(pmid)))
    schemas = {table: pq.read_table(out / table).schema for table in ("mentions", "documents", "texts")}
    assert [len(list((out / table).iterdir())) for table in schemas] == [1, 1, 1]
    tag(write(folder / "b.xml", deletion(pmid)))
    assert {table: pq.read_table(out / table).schema for table in schemas} == schemas
    assert duckdb.sql(f"SELECT count(*) FROM '{out}/documents/*.parquet'").fetchall() == [(0,)]
    assert not list((out / "_bulktag").rglob("*.parquet"))


def test_a_range_larger_than_a_window_is_merged_in_row_groups(tag, folder, out, monkeypatch):
    monkeypatch.setattr(merge, "WINDOW_BYTES", 20_000)
    first = [Record(pmid, f"TP53 in {pmid}") for pmid in range(1, 100_000, 250)]
    second = [Record(60_001, "MDM2 now")]
    tag(nlm(folder, 1, *first))
    tag(nlm(folder, 2, *second))
    assert pq.ParquetFile(out / "documents/pmid-000000000.parquet").num_row_groups > 1
    assert titles(out) == {record.pmid: record.title for record in replay([first, second])}
