"""Datasets whose rows are written out by hand, so that no model decides what the tests see."""

import re
from collections import defaultdict
from typing import NamedTuple

import pyarrow as pa

from bulktag.dataset import layout
from bulktag.dataset.commit import commit
from bulktag.dataset.manifest import Input, Manifest, Resource, Settings
from bulktag.dataset.parts import PartWriter
from bulktag.dataset.schemas import schema_of

HUMAN, MOUSE, FLY = (9606, "Homo sapiens"), (10090, "Mus musculus"), (7227, "Drosophila melanogaster")
GENES = [
    (7157, "TP53", "tumor protein p53", *HUMAN, ["p53", "TRP53"], 7157),
    (22059, "Trp53", "transformation related protein 53", *MOUSE, ["p53", "Tp53"], 7157),
    (2768677, "p53", None, *FLY, [], None),
    (4193, "MDM2", "MDM2 proto-oncogene", *HUMAN, ["HDM2"], 4193),
    (17246, "Mdm2", None, *MOUSE, [], 4193),
    (672, "BRCA1", "BRCA1 DNA repair associated", *HUMAN, [], 672),
    (675, "BRCA2", "BRCA2 DNA repair associated", *HUMAN, [], 675),
    (10801, "SEPT9", "septin 9", *HUMAN, [], 10801),
    (1026, "CDKN1A", "cyclin dependent kinase inhibitor 1A", *HUMAN, ["p21"], 1026),
    (9338, "TCEAL1", "transcription elongation factor A like 1", *HUMAN, ["p21"], 9338),
    (7124, "TNF", "tumor necrosis factor", *HUMAN, ["TNF-alpha"], 7124),
]
GENE_ROWS = {gene[0]: dict(zip(schema_of("genes").names, gene, strict=True)) for gene in GENES}

# {text:links} or {text:links~score}. A link is a gene ID, a family, or #source_id; `+` joins several.
_MARK = re.compile(r"\{([^:]+):([^}~]*)(?:~([\d.]+))?\}")


class Paper(NamedTuple):
    pmid: int
    year: int | None
    title: str
    abstract: str = ""
    journal: str | None = "J Test"
    retracted: bool = False


PAPERS = [
    Paper(1, 2001, "{TP53:7157} and {MDM2:4193}.", "It is known. {MDM2:4193} binds {p53:7157}. {Zorbin:} does not."),
    Paper(2, 2010, "Mice without {Trp53:22059}.", "𝛼 cells lost {Mdm2:17246}. Human {TP53:7157~0.7} helped."),
    Paper(100_003, 2010, "{BRCA1/2:672+675} carriers.", "We saw {p53:7157~0.4}. {NF-κB:NFkappaB} rose.", "J Other"),
    Paper(100_004, 2020, "{SEPT9:10801} in blood."),
    Paper(200_005, 2020, "A claim on {TP53:7157}.", "It rested on {MDM2:4193}.", retracted=True),
    Paper(200_006, None, "{Trp53:22059} and {p21:1026}.", "See {Complex IV:COX} and {my-1:#007}.", None),
    Paper(300_007, 2020, "Nothing here.", "No gene at all."),
]


def plain(marked):
    return _MARK.sub(r"\1", marked)


def mentions_of(paper):
    marked = f"{paper.title} {paper.abstract}"
    for mark in _MARK.finditer(marked):
        before = plain(marked[: mark.start()])
        for link in mark[2].split("+"):
            gene = GENE_ROWS[int(link)] if link.isdigit() else {}
            yield {
                "pmid": paper.pmid,
                "year": paper.year,
                "section": "title" if mark.start() < len(paper.title) else "abstract",
                "sentence": before.count(". "),
                "start_char": len(before),
                "end_char": len(before) + len(mark[1]),
                "text": mark[1],
                "score": float(mark[3] or 0.9),
                **{column: gene.get(column) for column in ("gene_id", "symbol", "tax_id")},
                "family": link if link and not gene and link[0] != "#" else None,
                "source_id": link[1:] if link.startswith("#") else None,
            }


def make_dataset(root, papers=PAPERS, keep_text=True, ranks=(1,), waiting=()):
    files = defaultdict(list, {layout.part_name(table): [] for table in layout.TABLES})
    files[layout.part_name("genes")] = list(GENE_ROWS.values())
    for paper in sorted(papers, key=lambda paper: paper.pmid):
        start, mentions = layout.range_start(paper.pmid), list(mentions_of(paper))
        record = paper._asdict() | {"title": plain(paper.title), "abstract": plain(paper.abstract), "version": 1}
        record["publication_types"] = ["Journal Article", *["Retracted Publication"] * paper.retracted]
        record |= {"has_abstract": bool(paper.abstract), "mention_count": len(mentions)}
        files[layout.part_name("mentions", start)] += mentions
        files[layout.part_name("documents", start)].append(record)
        files[layout.part_name("texts", start)] += [record] * keep_text

    (work := root / layout.UPDATE).mkdir(parents=True)
    drafts = [
        PartWriter(name).write(pa.Table.from_pylist(rows, schema_of(layout.table_of(name)))).save(work)
        for name, rows in files.items()
    ]
    resource = Resource("none", True, "none")
    manifest = Manifest(Settings(resource, resource, resource, 9606, keep_text), 2026, updated="2026-02-03T04:05:06")
    manifest.inputs = [Input(f"pubmed26n{rank:04}.xml.gz", 0, 0, "", "", 0, 0, rank) for rank in ranks]
    manifest.waiting = list(waiting)
    commit(root, layout.UPDATE, manifest, drafts)
    return root
