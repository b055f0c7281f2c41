"""Which files a run takes, skips, refuses and waits for."""

import gzip
import os
import shutil
from pathlib import Path

import pytest

from bulktag.core.errors import BulktagError, RefusedError
from bulktag.dataset.status import open_dataset, read_status
from bulktag.dataset.writing import sole_writer
from bulktag.run import build, known, mapping, stages
from tests.run.support import Record, deletion, nlm, rows, snapshot, titles, write, xml


@pytest.fixture
def refused(tag, out):
    def check(message, *inputs, **options):
        before = out.exists(), snapshot(out)
        with pytest.raises(RefusedError, match=message):
            tag(*inputs, **options)
        assert (out.exists(), snapshot(out)) == before

    return check


def test_nothing_new_reads_and_writes_nothing(tag, folder, out, monkeypatch):
    nlm(folder / "baseline", 1, Record(1), md5=True)
    nlm(folder / "updatefiles", 2, Record(2), md5=True)
    for name in ("README.txt", "pubmed26n0002_stats.html", ".hidden.xml"):
        (folder / "updatefiles" / name).write_text("not PubMed")
    assert tag(folder).files == 2
    before = snapshot(out)
    monkeypatch.setattr(known, "file_checksum", None)
    summary = tag(*folder.glob("*/[!.]*"))
    assert (summary.files, summary.skipped, summary.documents, snapshot(out)) == (0, 2, 2, before)


@pytest.mark.parametrize("name", ["pubmed26n0001.xml.gz", "search.xml"])
def test_a_touched_file_is_known_by_its_checksum_once(tag, folder, monkeypatch, name):
    path = write(folder / name, Record(1))
    tag(path)
    os.utime(path, (1, 1))
    assert tag(path).skipped == 1
    monkeypatch.setattr(known, "file_checksum", None)
    assert tag(path).skipped == 1


def test_an_unpacked_nlm_file_is_the_same_file(tag, folder):
    packed = nlm(folder, 1, Record(1))
    tag(packed)
    unpacked = packed.with_suffix("")
    unpacked.write_bytes(gzip.decompress(packed.read_bytes()))
    assert (tag(unpacked).skipped, tag(folder).skipped, tag(packed).skipped) == (1, 1, 1)


def test_what_cannot_share_a_dataset_is_refused(tag, folder, refused):
    first, other, next_year = nlm(folder, 1, Record(1)), write(folder / "a.xml"), nlm(folder, 1, year=27)
    changed = nlm(folder / "again", 1, Record(1, "Another"))
    refused("own dataset", first, other)
    refused("2026 and 2027", first, next_year)
    refused("have one number and differ", first, changed)
    tag(first)
    refused("--rebuild", next_year)
    refused("new folder", other)
    refused("--drop-missing", nlm(folder, 2, year=25), rebuild=True)
    refused("differs from the file of that name.*--rebuild", changed)


def test_bad_paths_are_refused_and_leave_no_folder(folder, out, refused):
    refused("in: No such file", folder)
    folder.mkdir()
    refused("no PubMed files", folder)
    os.mkfifo(folder / "pipe")
    refused("is a pipe", folder / "pipe")
    good = write(folder / "a.xml", Record(1))
    refused("a.xml", good, model=good)
    refused("a.xml", good, lexicon=good)
    refused("No such file", good, lexicon=folder / "none")
    refused("no such model", good, model="best")
    refused("species 10090", good, species=10090)
    refused("--workers", good, workers=0)
    refused("is a file", good, output=good)
    refused("cannot be written", good, output=good / "out")
    out.mkdir()
    (out / "thesis.docx").touch()
    refused("not a dataset, and holds thesis.docx", good)
    assert [path.name for path in out.iterdir()] == ["thesis.docx"]


def test_a_second_writer_is_refused(tag, folder, out, refused):
    tag(nlm(folder, 1, Record(1)))
    with sole_writer(out):
        refused("another run", nlm(folder, 2, Record(2)))
    assert tag(folder).files == 1


def test_gaps_are_reported_and_do_not_fail(tag, folder, out, caplog):
    summary = tag(nlm(folder, 2, Record(1, "Late")), nlm(folder, 5, deletion(2)))
    assert not summary.failed and "0001, 0003-0004 missing" in summary.problems[0]
    open_dataset(out)
    assert "0003-0004" in caplog.text
    tag(nlm(folder, 1, Record(1), Record(2)), nlm(folder, 3, Record(3)), nlm(folder, 4, deletion(3)))
    assert read_status(out).complete and titles(out) == {1: "Late"}


MANY = [Record(pmid, abstract="Levels rose. " * 100) for pmid in range(100, 4100)]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-30]),
        lambda path: path.write_bytes(xml(MANY)[:-40]),
        lambda path: path.write_text("<!DOCTYPE html><html><body>503</body></html>"),
        lambda path: path.write_bytes(b""),
        lambda path: Path(f"{path}.md5").write_text(f"{'0' * 32}  {path.name}\n"),
        lambda path: Path(f"{path}.md5").write_text("<html>404</html>"),
    ],
    ids=["cut gzip", "cut xml", "error page", "empty", "wrong md5", "no md5 in it"],
)
def test_a_bad_file_leaves_no_rows_and_is_tried_again(tag, folder, out, spoil, caplog):
    nlm(folder, 1, Record(1))
    bad = nlm(folder, 2, deletion(1), *MANY)
    nlm(folder, 3, Record(3))
    spoil(bad)
    assert list(tag(folder).failed) == [str(bad)]
    assert [bad.name in record.message for record in caplog.records if record.levelname == "ERROR"] == [True]
    assert list(titles(out)) == [1, 3] and list(read_status(out).failed) == [str(bad)]
    nlm(folder, 2, deletion(1), *MANY, md5=True)
    assert tag(folder).documents == 4001 and read_status(out).complete


def test_an_overwritten_file_is_new_each_night(tag, folder, out):
    for night, title in enumerate(["First", "Other", "First"]):
        summary = tag(today := write(folder / "today.xml", Record(1, title)))
        os.utime(today, (night, night))
        assert (summary.files, titles(out)[1]) == (1, title)
    assert tag(write(today, Record(2), Record(3))).from_other_inputs == 1


def test_other_files_rank_as_added_and_folders_in_natural_order(tag, folder, out):
    write(folder / "page10.xml", Record(1, "Ten"))
    write(folder / "page2.xml", Record(1, "Two"))
    tag(folder)
    assert titles(out) == {1: "Ten"}
    write(folder / "page1.xml", Record(1, "One"))
    tag(folder)
    assert titles(out) == {1: "One"}


def test_moving_inputs_or_the_dataset_brings_back_no_old_rows(tag, folder, out, tmp_path):
    tag(write(folder / "a.xml", Record(1, "Old")), write(folder / "b.xml", Record(1, "New")))
    (folder / "a.xml").rename(folder / "z.xml")
    assert tag(folder).skipped == 2
    copy, moved = shutil.copytree(folder, tmp_path / "copy"), out.rename(tmp_path / "moved")
    write(copy / "c.xml", Record(2, "More"))
    assert tag(copy, output=moved).skipped == 2
    assert titles(moved) == {1: "New", 2: "More"}


def test_a_failed_file_keeps_its_place_when_the_command_is_repeated(tag, folder, out):
    write(folder / "b.xml", Record(1, "Later"))
    (folder / "a.xml").write_text("<PubmedArticleSet>")
    tag(folder)
    write(folder / "a.xml", Record(1, "Earlier"))
    tag(folder)
    assert titles(out) == {1: "Later"}


def test_a_failed_file_is_waited_for_until_removed_or_dropped(tag, folder, out):
    good = write(folder / "good.xml", Record(1))
    for name in ("a.xml", "b.xml"):
        (folder / name).write_text("junk")
    tag(folder)
    (folder / "a.xml").unlink()
    assert not tag(good).failed and list(read_status(out).failed) == [str(folder / "b.xml")]
    tag(good, drop_missing=True)
    assert read_status(out).complete


def test_a_first_run_that_took_nothing_in_binds_no_later_one(tag, folder, out):
    folder.mkdir()
    (folder / "a.xml").write_text("junk")
    assert tag(folder / "a.xml", keep_text=True).failed and rows(out, "documents") == []
    tag(nlm(folder, 1, Record(1)), keep_text=False)
    assert read_status(out).complete and rows(out, "genes") and not rows(out, "texts")


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("rebuild", [False, True])
def test_resuming_repeats_only_what_was_in_flight(tag, folder, out, monkeypatch, numbered, rebuild):
    monkeypatch.setattr(stages, "_TASK_BYTES", 1)
    for number in range(1, 5):
        record = Record(1, "TP53" + " again" * number)
        nlm(folder, number, record) if numbered else write(folder / f"{number}.xml", record)
    if rebuild:
        tag(folder)

    def stop(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tag(folder, rebuild=rebuild, progress=stop)
    assert "is unfinished" in read_status(out).problems[0]
    tasks, map_files = [], mapping.map_files
    monkeypatch.setattr(mapping, "map_files", lambda task: tasks.append(task) or map_files(task))
    summary = tag(folder, rebuild=rebuild)
    assert (len(tasks), summary.resumed, summary.files, summary.problems) == (1, 3, 4, [])
    assert titles(out) == {1: "TP53" + " again" * 4}


@pytest.mark.parametrize("changes", ["the input", "the staged file"])
def test_staged_work_that_has_gone_stale_is_done_again(tag, folder, out, changes):
    def stop(progress):
        if progress.stage == "Merging":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tag(path := write(folder / "a.xml", Record(1, "Old")), progress=stop)
    if changes == "the input":
        write(path, Record(1, "Newer"))
    else:
        next(out.rglob("*.events")).write_bytes(b"torn")
    assert tag(path).resumed == 0
    assert titles(out) == {1: "Newer" if changes == "the input" else "Old"}


def test_notes_beside_nlms_files_and_a_file_with_no_records(tag, folder):
    nlm(folder, 1)
    (folder / "links.txt").write_text("to fetch")
    summary = tag(folder)
    assert (summary.files, summary.documents, summary.problems) == (1, 0, [])


def test_nothing_is_committed_unless_every_record_read_was_merged(tag, folder, out, monkeypatch):
    monkeypatch.setattr(build, "merge_tasks", lambda *arguments: stages.merge_tasks(*arguments)[1:])
    with pytest.raises(BulktagError, match="2 records and deletions were read, but 1 merged"):
        tag(nlm(folder, 1, Record(1), Record(100_001)))
    assert titles(out) == {}


def test_progress_moves_within_a_large_file(tag, folder):
    reports = []
    tag(write(folder / "a.xml", *MANY), progress=reports.append)
    assert any(report.records and not report.done and 0 < report.fraction < 1 for report in reports)


def test_odd_file_names_are_kept(tag, folder):
    write(folder / os.fsdecode(b"caf\xe9 [1].XML"), Record(1))
    assert (tag(folder).files, tag(folder).skipped) == (1, 1)


def test_no_dataset_is_made_among_anothers_files(tag, folder, out):
    tag(nlm(folder, 1, Record(1)))
    with pytest.raises(RefusedError, match="another dataset"):
        tag(folder, output=out / "mentions/new")
    assert not (out / "mentions/new").exists()


def test_a_dataset_that_has_lost_a_file_is_incomplete_until_rebuilt(tag, folder, out):
    tag(nlm(folder, 1, Record(1), Record(100_001)))
    (out / "mentions/pmid-000100000.parquet").unlink()
    assert not read_status(out).complete
    assert "lost mentions/pmid-000100000.parquet" in tag(folder).problems[0]
    assert not tag(folder, rebuild=True).problems
