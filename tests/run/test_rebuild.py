"""A dataset's own settings, and `--rebuild`."""

import shutil
from unittest import mock

import pytest

from bulktag.core.errors import RefusedError
from bulktag.dataset import commit
from bulktag.dataset.status import read_status
from bulktag.dataset.verify import verify
from bulktag.lexicon.names import Kind
from bulktag.run import build, options
from bulktag.taggers.catalog import model_path
from tests.run.fixtures import write_lexicon
from tests.run.support import Record, all_rows, nlm, rows, titles, write


@pytest.fixture
def own_lexicon(tmp_path):
    return write_lexicon(tmp_path / "own.lexicon", [{"name": "Zork1", "kind": Kind.LISTED, "source_id": "Z"}])


def names(out):
    return [row["text"] for row in rows(out, "mentions")]


def test_text_is_kept_by_default_except_for_nlms_files(tag, folder, tmp_path):
    for name, count in (("pubmed26n0001.xml.gz", 0), ("search.xml", 1)):
        tag(write(folder / name, Record(1)), output=tmp_path / name)
        assert len(rows(tmp_path / name, "texts")) == count


def test_other_settings_are_refused_without_a_rebuild(tag, folder, out, own_lexicon):
    tag(nlm(folder, 1, Record(1)))
    for other in ({"model": "brill-nb"}, {"lexicon": own_lexicon}, {"species": 10090}, {"keep_text": True}):
        with pytest.raises(RefusedError, match=r"differs from what.*--rebuild"):
            tag(folder, **other)
    assert tag(folder, model="Dictionary", species=9606, keep_text=False).skipped == 1
    mouse = [{"name": "Trp53", "kind": Kind.SYMBOL, "gene_id": 22059, "tax_id": 10090}]
    tag(folder, keep_text=True, species=10090, lexicon=write_lexicon(own_lexicon, mouse), rebuild=True)
    assert (len(rows(out, "texts")), read_status(out).species) == (1, 10090)


def test_the_users_own_files_and_options_outlive_the_originals(tag, folder, out, own_lexicon, tmp_path):
    model = shutil.copy(model_path("dictionary"), tmp_path / "own.model")
    tag(nlm(folder, 1, Record(1, "Zork1 acts")), model=model, lexicon=own_lexicon, keep_text=True)
    assert tag(folder, model=model, lexicon=own_lexicon).skipped == 1
    own_lexicon.unlink()
    model.unlink()
    nlm(folder, 2, Record(2, "Zork1 again"))
    for rebuild in (False, True):
        tag(folder, rebuild=rebuild)
        assert (names(out), len(rows(out, "texts")), read_status(out).model) == (["Zork1"] * 2, 2, str(model))


def test_an_upgrade_changes_the_tagging_only_at_a_rebuild(tag, folder, out, tmp_path, monkeypatch):
    tag(nlm(folder, 1, Record(1, "TP53 and KRAS")))
    (first,) = read_status(out).releases
    newer = [{"name": "KRAS", "kind": Kind.SYMBOL, "gene_id": 3845, "tax_id": 9606}]
    monkeypatch.setattr(options, "BUNDLED_LEXICON", write_lexicon(tmp_path / "newer.lexicon", newer))
    monkeypatch.setattr(build, "version", lambda _: "9.0")
    tag(nlm(folder, 2, Record(2, "TP53 and KRAS")), model="dictionary")
    assert (names(out), read_status(out).releases) == (["TP53"] * 2, [first, "9.0"])
    tag(folder, rebuild=True)
    assert (names(out), read_status(out).releases, len(rows(out, "genes"))) == (["KRAS"] * 2, ["9.0"], 1)
    assert len(list((out / "_bulktag/tagger").iterdir())) == 2


@pytest.mark.parametrize("names", [("pubmed26n0001.xml", "pubmed26n0002.xml"), ("a.xml", "b.xml")])
def test_a_rebuild_loses_no_input_unasked(tag, folder, out, names):
    kept, lost = write(folder / names[0], Record(1)), write(folder / names[1], Record(500_000))
    tag(folder)
    with pytest.raises(RefusedError, match=f"would lose.*{lost.name}.*--drop-missing"):
        tag(kept, rebuild=True)
    tag(kept, rebuild=True, drop_missing=True)
    assert list(titles(out)) == [1] and verify(out).ok


def test_a_rebuild_misses_what_an_overwritten_file_held(tag, folder):
    tag(write(folder / "today.xml", Record(1)))
    tag(write(folder / "today.xml", Record(22)))
    with pytest.raises(RefusedError, match="overwritten"):
        tag(folder, rebuild=True)


def test_a_rebuild_keeps_the_order_of_adding(tag, folder, out):
    tag(write(folder / "z.xml", Record(1, "First")))
    tag(write(folder / "a.xml", Record(1, "Second")))
    tag(folder, rebuild=True)
    assert titles(out) == {1: "Second"}


def test_a_newer_baseline_replaces_everything(tag, folder, out):
    tag(nlm(folder, 1, Record(1)), nlm(folder, 2, Record(300_000)))
    tag(nlm(folder, 1, Record(2), year=27), rebuild=True)
    status = read_status(out)
    assert (list(titles(out)), status.baseline, status.files, status.complete) == ([2], 2027, 1, True)


def test_old_rows_stay_and_are_updated_while_a_rebuild_lacks_a_former_input(tag, folder, out):
    nlm(folder, 1, Record(1))
    spoilt = nlm(folder, 2, Record(2))
    tag(folder)
    before = all_rows(out)
    spoilt.write_text("junk")
    assert list(tag(folder, rebuild=True, keep_text=True).failed) == [str(spoilt)]
    assert all_rows(out) == before and "rebuild is unfinished" in read_status(out).problems[0]

    assert tag(nlm(folder, 3, Record(3))).documents == 3
    nlm(folder, 2, Record(2))
    summary = tag(folder, rebuild=True)
    assert (summary.resumed, summary.problems, len(rows(out, "texts"))) == (1, [], 3)


@pytest.mark.parametrize(("change", "tagged"), [("nothing", 0), ("a new file", 1), ("an option", 2), ("a file", 2)])
def test_a_rebuild_stopped_in_its_commit_is_repeated_only_if_it_would_differ(tag, folder, out, change, tagged):
    tag(nlm(folder, 1, Record(1)), nlm(folder, 2, Record(2)))
    with mock.patch.object(commit, "_carry_out", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        tag(folder, rebuild=True, keep_text=True)
    if change.endswith("file"):
        nlm(folder, 3 if change == "a new file" else 2, Record(3, "Another title"))
    summary = tag(folder, rebuild=True, keep_text=change != "an option")
    assert (summary.files, summary.problems, bool(rows(out, "texts"))) == (tagged, [], change != "an option")
    assert verify(out).ok
