import os
import shutil
import subprocess

import pytest
from lxml import html

from tests.analysis.support import PAPERS, Paper, make_dataset

MARKUP = "</title></style><script>document.title='ran'</script><img src=x onerror=alert(1)>\"'&amp;"


@pytest.fixture
def report(run, tmp_path):
    def make(dataset, *options):
        outcome = run("report", dataset, "-o", tmp_path / "report.html", *options)
        assert outcome.status == 0, outcome.messages
        return html.fromstring((tmp_path / "report.html").read_text(encoding="utf-8"))

    return make


def texts(page, path):
    return [" ".join(element.text_content().split()) for element in page.xpath(path)]


def table(page, section):
    """Each row's cells, without the small print and the last, which holds a bar."""
    rows = page.xpath(f"//*[@id='{section}']//tr[td]")
    return [[next(filter(str.strip, cell.itertext())) for cell in row[:-1]] for row in rows]


def test_the_figures(report, data):
    page = report(data)
    assert texts(page, "//dd") == ["6", "5", "17", "11", "5.9%"]
    assert table(page, "top")[:2] == [["TP53", "3"], ["Trp53", "2"]]
    assert table(page, "species") == [["Homo sapiens", "5"], ["Mus musculus", "2"]]
    assert table(page, "journals") == [["J Test", "3"], ["J Other", "1"]]
    assert table(page, "pairs")[0] == ["BRCA1", "BRCA2", "1", "1.00"]
    assert {"2001: 1", "2010: 2", "2020: 1"} < set(texts(page, "//*[@id='years']//title"))
    assert {"2010: 100%", "2020: 0%"} < set(texts(page, "//*[@id='trends']//title"))
    assert texts(page, "//article[1]//mark") == ["BRCA1/2", "p53", "NF-κB"]
    assert "1 retracted paper left out" in texts(page, "//header/p")[0]


def test_one_gene(report, data):
    page = report(data, "--gene", "hdm2", "--orthologs")
    assert texts(page, "//dd") == ["2", "33.3%", "3", "2001", "1"]
    assert table(page, "top") == [["TP53", "2"]]
    # Of 5 papers with a gene, 2 have MDM2 and 4 TP53: ln(5/4) / ln(5/2).
    assert table(page, "pairs") == [["MDM2", "TP53", "2", "0.24"]]
    assert texts(page, "//mark[@class='chosen']") == ["MDM2", "MDM2", "Mdm2"]


def test_a_gene_rises_by_its_share_and_not_by_its_count(report, tmp_path):
    old = [Paper(pmid, 2014, "{TP53:7157}" + " {MDM2:4193}" * (pmid == 1)) for pmid in range(1, 21)]
    new = [Paper(pmid, 2020, "{TP53:7157}" + " {MDM2:4193}" * (pmid % 2)) for pmid in range(21, 81)]
    assert table(report(make_dataset(tmp_path / "out", old + new)), "rising") == [["MDM2", "5.0%", "50.0%"]]


@pytest.mark.parametrize("papers", [[], PAPERS[-1:], PAPERS[-2:-1], PAPERS[:1]])
def test_next_to_nothing_is_still_a_page(report, tmp_path, papers):
    dataset = make_dataset(tmp_path / "out", papers, keep_text=False)
    assert texts(report(dataset, "--gene", "TNF"), "//dd")[0] == "0"
    page = report(dataset)
    assert (texts(page, "//dd")[0], "--keep-text" in texts(page, "//*[@id='samples']")[0]) == (str(len(papers)), True)


def test_a_huge_record_leaves_the_page_small(report, tmp_path):
    report(make_dataset(tmp_path / "out", [Paper(1, 2001, "{TP53:7157}", "a " * 1_000_000, "J" * 1_000_000)]))
    assert (tmp_path / "report.html").stat().st_size < 100_000


@pytest.fixture
def marked_up(tmp_path):
    paper = Paper(3, 2021, MARKUP + " {TP53:7157}", f"{{{MARKUP}:{MARKUP}}}", MARKUP)
    return make_dataset(tmp_path / "<b>out", [*PAPERS, paper])


@pytest.mark.parametrize("options", [[], ["--gene", MARKUP]])
def test_text_stays_text_and_nothing_is_loaded(report, marked_up, options):
    page = report(marked_up, *options)
    assert not page.xpath("//script | //img | //link | //*[@src] | //*[@onerror] | //h1/*")
    assert not [style for style in texts(page, "//style") if "url(" in style or "@import" in style]
    assert MARKUP in texts(page, "//mark")
    assert [MARKUP, "1"] in table(page, "journals")


def test_in_a_browser(report, marked_up, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("Chromium is not on PATH")
    report(marked_up)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    # The report allows no script, so a page around it measures what was drawn.
    (tmp_path / "probe.html").write_text("""<iframe src="report.html" width="1200"></iframe><output></output><script>
        onload = () => { const page = frames[0].document;
          const drawn = [...page.querySelectorAll("#years .series, #trends .series")]
            .filter(series => series.querySelector("rect, path")).map(series => series.getBBox().width > 10);
          document.querySelector("output").textContent = [page.title, page.scripts.length, drawn.every(Boolean),
            drawn.length, page.documentElement.scrollWidth <= 1200].join("|"); }</script>""")
    flags += ["--allow-file-access-from-files", "--enable-logging=stderr", "--dump-dom"]
    done = subprocess.run([browser, *flags, (tmp_path / "probe.html").as_uri()], capture_output=True, timeout=120)
    assert texts(html.fromstring(done.stdout), "//output") == ["Genes in <b>out|0|true|7|true"]
    assert b"CONSOLE" not in done.stderr  # where a refused or failed load would show
