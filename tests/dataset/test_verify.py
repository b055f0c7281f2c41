import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bulktag.core.errors import BulktagError, RefusedError
from bulktag.dataset.checksums import file_checksum
from bulktag.dataset.status import open_dataset, read_status
from bulktag.dataset.verify import verify
from tests.run.support import Record, all_rows, nlm, snapshot

MENTIONS, DOCUMENTS, TEXTS = (f"{table}/pmid-000000000.parquet" for table in ("mentions", "documents", "texts"))


@pytest.fixture
def dataset(tag, folder, out):
    tag(nlm(folder, 1, Record(1), Record(2, "MDM2 and BRCA1"), Record(2, "Second", 2), Record(3)), keep_text=True)
    return out


def edit_manifest(dataset, edit):
    path = dataset / "_bulktag/manifest.json"
    manifest = json.loads(path.read_text())
    edit(manifest)
    path.write_text(json.dumps(manifest))


@pytest.mark.parametrize("name", [MENTIONS, "genes/genes.parquet", "_bulktag/hidden/pmid-000000000.part"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "cut short"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"PAR1", b"PAR2", 1)), "changed"),
    ],
)
def test_damage_is_named_and_a_rebuild_mends_it(dataset, tag, folder, name, damage, cause):
    whole = all_rows(dataset)
    damage(dataset / name)
    (problem,) = verify(dataset).problems
    assert f"{name}: {cause}" in problem and "--rebuild" in problem
    tag(folder, rebuild=True)
    assert verify(dataset).ok and all_rows(dataset) == whole


def with_column(rows, name, values):
    field = rows.schema.field(name)
    return rows.set_column(rows.schema.get_field_index(name), field, pa.array(values, field.type))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (DOCUMENTS, lambda rows: rows.take([1, 0, 2]), "is not sorted"),
        (DOCUMENTS, lambda rows: rows.take([0, 0, 2]), "holds a record twice"),
        (DOCUMENTS, lambda rows: with_column(rows, "pmid", [1, 2, 100_000]), "outside its range"),
        (DOCUMENTS, lambda rows: with_column(rows, "version", [1, 1, 1]), "disagrees with the ledger"),
        (DOCUMENTS, lambda rows: rows.drop_columns("year"), "other columns"),
        (MENTIONS, lambda rows: rows.slice(1), "disagrees with documents/"),
        (MENTIONS, lambda rows: with_column(rows, "text", ["TP53", "p53"]), "does not fit its offsets"),
        (TEXTS, lambda rows: rows.slice(1), "disagrees with documents/"),
    ],
)
def test_wrong_rows_are_found_even_under_the_right_checksum(dataset, name, change, cause):
    rows = change(pq.ParquetFile(dataset / name).read())
    pq.write_table(rows, dataset / name)
    edit_manifest(dataset, lambda m: m["parts"][name].update(rows=len(rows), checksum=file_checksum(dataset / name)))
    (problem,) = verify(dataset).problems
    assert name in problem and cause in problem


def test_a_stray_file_is_named_and_never_deleted(dataset, tag, folder):
    (dataset / "mentions/notes.txt").write_text("mine")
    tag(folder, rebuild=True)
    assert ["notes.txt" in problem for problem in verify(dataset).problems] == [True]


def test_an_update_does_not_build_on_a_lost_file(dataset, tag, folder):
    (dataset / DOCUMENTS).unlink()
    before = snapshot(dataset / "mentions")
    with pytest.raises(BulktagError, match=f"{DOCUMENTS}: missing"):
        tag(nlm(folder, 2, Record(4)))
    assert snapshot(dataset / "mentions") == before


def test_a_damaged_copy_of_the_lexicon_stops_tagging_until_a_rebuild(dataset, tag, folder):
    (dataset / open_dataset(dataset).settings.base_lexicon.copy).write_bytes(b"")
    assert not verify(dataset).ok
    with pytest.raises(RefusedError, match="--rebuild"):
        tag(nlm(folder, 2, Record(4)))
    assert tag(folder, rebuild=True).documents == 4 and verify(dataset).ok


@pytest.mark.parametrize(
    ("edit", "message"), [(lambda m: m.update(format=99), "format 99"), (lambda m: m.update(parts=7), "damaged")]
)
def test_an_unknown_manifest_is_refused(dataset, tag, folder, edit, message):
    edit_manifest(dataset, edit)
    for use in (read_status, verify, lambda _: tag(folder)):
        with pytest.raises(RefusedError, match=message):
            use(dataset)


@pytest.mark.parametrize("text", ["[" * 100_000, '{"format": 1e999}', '{"format": "%s"}' % ("x" * 9999)], ids=len)
def test_a_manifest_of_nonsense_gets_a_short_message(dataset, text):
    (dataset / "_bulktag/manifest.json").write_text(text)
    with pytest.raises(RefusedError, match=r"json: damaged\. .{,80}$"):
        read_status(dataset)


def test_a_dataset_cannot_name_files_outside_itself(dataset, tag, folder):
    (dataset / "_bulktag/journal.json").write_text('{"format": 1, "moves": [], "removals": ["texts/../../in/mine"]}')
    (folder / "mine").touch()
    with pytest.raises(RefusedError, match="damaged"):
        tag(folder)
    assert (folder / "mine").exists()


def test_the_commands(dataset, tag, folder, cli):
    shown = json.loads(cli("status", dataset, "--json", check=True).stdout)
    assert (shown["documents"], shown["mentions"], shown["baseline"]) == (3, 2, 2026)
    assert (shown["last_file"], shown["model"], len(shown["releases"])) == ("pubmed26n0001.xml.gz", "dictionary", 1)

    tag(nlm(folder, 5, Record(9)))
    status, checked = cli("status", dataset), cli("verify", dataset)
    assert (status.returncode, checked.returncode) == (1, 0)
    assert "0002-0004 missing" in status.stdout and "0002-0004 missing" in checked.stderr
    (dataset / TEXTS).unlink()
    assert cli("verify", dataset).returncode == 1
    assert cli("status", folder).returncode == 2
