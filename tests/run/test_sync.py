"""`sync`, against a loopback server that is laid out like NLM's and misbehaves on request."""

import hashlib
import json
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bulktag.core.errors import BulktagError, RefusedError
from bulktag.dataset.status import read_status
from bulktag.run import mapping, server
from bulktag.run.options import Options
from bulktag.run.sync import sync
from tests.run.support import Record, all_rows, deletion, nlm, snapshot, titles

FIRST, SECOND, THIRD = (
    "baseline/pubmed26n0001.xml.gz",
    "baseline/pubmed26n0002.xml.gz",
    "updatefiles/pubmed26n0003.xml.gz",
)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, name = self.server, self.path.removeprefix("/pubmed/")
        site.requests.append(name)
        site.clients.add(self.client_address)
        path, fault = site.folder / name, site.faults[name].pop(0) if site.faults[name] else None
        if isinstance(fault, int) or not path.exists():
            return self.answer(fault or 404, b"", {"Retry-After": site.retry_after})
        body = listing(path, site.dates) if path.is_dir() else path.read_bytes()
        if fault == "silence":
            site.ending.wait()
        self.close_connection = fault in ("drop", "silence")
        if fault == "drop":
            return self.answer(200, body[:20], {"Content-Length": len(body)})
        if self.headers["Range"] == "bytes=-8" and fault != "no ranges":
            return self.answer(206, body[-8:], {"Content-Encoding": "gzip"})
        if fault != "silence":
            body = {"spoil": body[::-1], "empty": b""}.get(fault, body)
            return self.answer(200, body, {"Content-Encoding": "gzip"} if name.endswith(".gz") else {})
        return None

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def listing(folder, dates):
    names = sorted(path.name for path in folder.iterdir())
    lines = [
        f'<a href="{n}">{n}</a>      {dates.get(f"{folder.name}/{n}", "2026-01-29")} 14:48   19M  \n' for n in names
    ]
    return (
        f'<html><body><pre><a href="/pubmed/">Parent Directory</a>   -\n{"".join(lines)}</pre></body></html>'.encode()
    )


@pytest.fixture
def site(folder, monkeypatch):
    monkeypatch.setattr(server, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setenv("no_proxy", "*")
    nlm(folder / "baseline", 1, Record(1), Record(2), md5=True)
    nlm(folder / "baseline", 2, Record(100_001), md5=True)
    nlm(folder / "updatefiles", 3, Record(1, "MDM2 revised"), deletion(2), md5=True)
    (folder / "updatefiles/pubmed26n0003_stats.html").touch()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.folder, site.faults, site.requests, site.clients = folder, defaultdict(list), [], set()
        site.url, site.ending, site.retry_after = f"http://127.0.0.1:{site.server_port}/pubmed", threading.Event(), 0
        site.dates = {}
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        yield site
        site.ending.set()
        site.shutdown()


@pytest.fixture
def run(small_bundle, site, out):
    def run(url=site.url, mirror=None, follow_baseline=False, progress=None, **options):
        site.requests.clear()
        return sync(out, url, Options(1, **options), mirror=mirror, follow_baseline=follow_baseline, progress=progress)

    return run


def downloaded(site):
    return sorted(name for name in site.requests if name.endswith(".gz"))


def test_from_nothing_and_then_each_night(run, site, tag, folder, out, tmp_path, caplog):
    caplog.set_level("INFO", "bulktag")
    run()
    assert all(said in caplog.text for said in ("3 files, about 59.8 MB", "of disk", "Text is not kept"))
    assert len(site.clients) <= 2 and not list(out.rglob("*.gz"))

    before = snapshot(out)
    assert (run().skipped, site.requests, snapshot(out)) == (3, ["baseline/", "updatefiles/"], before)
    nlm(folder / "updatefiles", 4, Record(5), md5=True)
    assert (run().files, downloaded(site)) == (1, ["updatefiles/pubmed26n0004.xml.gz"])
    tag(folder, output=tmp_path / "by hand")
    assert all_rows(out) == all_rows(tmp_path / "by hand")
    assert tag(folder).skipped == 4


def test_only_a_few_files_are_on_disk_at_once(run, folder, out, monkeypatch):
    for number in range(4, 20):
        nlm(folder / "updatefiles", number, Record(number), md5=True)
    held, map_files = [], mapping.map_files
    monkeypatch.setattr(mapping, "map_files", lambda task: held.append(list(out.rglob("*.gz*"))) or map_files(task))
    assert run().files == 19
    assert 1 <= max(map(len, held)) <= 3


def test_a_mirror_keeps_the_files_and_spares_a_rebuild_the_download(run, site, folder, tmp_path):
    mirror = tmp_path / "mirror"
    run(mirror=mirror)
    for name in (FIRST, f"{THIRD}.md5"):
        assert (mirror / name).read_bytes() == (folder / name).read_bytes()
    (mirror / SECOND).write_text("rot")
    assert (run(mirror=mirror, rebuild=True).files, downloaded(site)) == (3, [SECOND])
    assert (run(rebuild=True).files, downloaded(site)) == (3, [FIRST, SECOND, THIRD])


@pytest.mark.parametrize("name", ["baseline/", SECOND, f"{SECOND}.md5"])
def test_setbacks_are_outlasted(run, site, monkeypatch, name):
    monkeypatch.setattr(server, "TIMEOUT_SECONDS", 1)
    site.faults[name] = [429, 503, "drop", "silence" if name == "baseline/" else "spoil"]
    summary = run()
    assert (summary.files, summary.problems, site.faults[name]) == (3, [], [])


def test_waits_grow_and_heed_the_server(run, site, monkeypatch):
    waits = []
    monkeypatch.setattr(server.tenacity, "sleep_using_event", lambda _: waits.append)
    site.faults["baseline/"], site.faults[FIRST], site.retry_after = ["drop"] * 3, [429], 7
    run()
    assert waits == [0.001, 0.002, 0.004, 7]


@pytest.mark.parametrize(
    ("fault", "cause"), [("spoil", "checksum"), (503, "503"), (404, "404"), ("drop", "connection")]
)
def test_a_file_that_keeps_failing_is_named_and_fetched_next_time(run, site, out, fault, cause):
    site.faults[SECOND] = [fault] * server.ATTEMPTS
    (message,) = run().failed.values()
    assert SECOND in message and cause in message
    assert list(titles(out)) == [1] and not read_status(out).complete
    site.faults.clear()
    assert (run().problems, downloaded(site), list(titles(out))) == ([], [SECOND], [1, 100_001])


def test_a_server_that_goes_down_ends_the_run_and_the_next_resumes(run, site, folder):
    for number in range(4, 30):
        site.faults[f"updatefiles/{nlm(folder / 'updatefiles', number, Record(number), md5=True).name}"] = [503] * 9
    with pytest.raises(BulktagError, match="503"):
        run()
    assert len(set(downloaded(site))) < 12
    site.faults.clear()
    assert run().files == 29 and FIRST not in downloaded(site)


def test_a_file_listed_before_its_md5_waits(run, folder, caplog):
    early = nlm(folder / "updatefiles", 4, Record(5))
    summary = run()
    assert (summary.files, summary.failed) == (3, {}) and f"{early.name}: no .md5" in caplog.text
    (folder / f"updatefiles/{early.name}.md5").write_text(hashlib.md5(early.read_bytes()).hexdigest())
    assert run().files == 1


@pytest.mark.parametrize("name", ["baseline/", "updatefiles/"])
def test_an_empty_listing_changes_nothing(run, site, out, name):
    run()
    before, site.faults[name] = snapshot(out), ["empty"]
    with pytest.raises(BulktagError, match="lists no"):
        run(rebuild=True, drop_missing=True)
    assert snapshot(out) == before


def test_a_new_baseline_is_followed_only_on_request_and_once_whole(run, site, folder, out):
    run()
    before = snapshot(out)
    nlm(folder / "baseline", 2, Record(8), year=27, md5=True)
    with pytest.raises(RefusedError, match=f"bulktag sync {out} --rebuild --from {site.url}/"):
        run()
    with pytest.raises(BulktagError, match="still being published"):
        run(follow_baseline=True)
    assert snapshot(out) == before
    nlm(folder / "baseline", 1, Record(7), year=27, md5=True)
    run(follow_baseline=True)
    assert (list(titles(out)), read_status(out).baseline) == ([7, 8], 2027)
    assert run(follow_baseline=True).files == 0


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_reissued_file_is_refused_until_a_rebuild(run, site, tag, folder, out, by_hand):
    if by_hand:
        tag(folder)
    run()
    before, site.dates[SECOND] = snapshot(out), "2026-03-01"
    nlm(folder / "baseline", 2, Record(100_002), md5=True)
    with pytest.raises(RefusedError, match=rf"pubmed26n0002\.xml\.gz: .* bulktag sync {out} --rebuild --from"):
        run()
    assert snapshot(out) == before

    site.faults[SECOND] = [404]
    assert run(rebuild=True).failed
    with pytest.raises(RefusedError, match="differs"):
        run()
    run(rebuild=True)
    assert (list(titles(out)), run().files, downloaded(site)) == ([1, 100_002], 0, [])


@pytest.mark.parametrize("faults", [[], ["no ranges"]])
def test_a_file_with_only_a_new_date_is_asked_about_once(run, site, caplog, faults):
    run()
    site.dates[SECOND], site.faults[SECOND] = "2026-03-01", list(faults)
    assert (run().skipped, downloaded(site), "If it was reissued" in caplog.text) == (3, [SECOND], bool(faults))
    assert (run().skipped, downloaded(site)) == (3, [])


def test_a_manifest_that_notes_no_listing_opens(run, out):
    run()
    manifest = json.loads((path := out / "_bulktag/manifest.json").read_text())
    assert [entry.pop("listed") for entry in manifest["inputs"]] == ["2026-01-29 14:48 19M"] * 3
    path.write_text(json.dumps(manifest))
    assert run().skipped == 3


def test_a_wrong_address_leaves_no_folder(run, site, folder, out):
    with pytest.raises(BulktagError, match=r"other/baseline/.*404"):
        run(f"{site.url}/other")
    with pytest.raises(RefusedError, match="not an https"):
        run(str(folder))
    assert not out.exists()


def test_a_password_reaches_neither_messages_nor_the_dataset(run, site, out, caplog):
    caplog.set_level("INFO", "bulktag")
    site.faults[SECOND] = [503, 404]
    assert run(site.url.replace("//", "//me:secret@")).failed
    assert "secret" not in caplog.text + (out / "_bulktag/manifest.json").read_text()


def test_the_command_with_a_pool_and_a_config(cli, site, out, tmp_path):
    (config := tmp_path / "run.toml").write_text('mirror = "xml"\nmodel = "dictionary"\nworkers = 2\n')
    done = cli("sync", out, "--from", site.url, "--config", config, "--json", check=True)
    assert json.loads(done.stdout)["documents"] == 2 and (tmp_path / "xml" / THIRD).exists()
