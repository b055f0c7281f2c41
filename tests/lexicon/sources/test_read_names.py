import gzip
from collections import Counter

import pytest

from bulktag.core.errors import InputError
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.lexicon.sources import TableOptions, read_names
from bulktag.readers import textfile

COLUMNS = (
    "tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description type_of_gene "
    "Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority Nomenclature_status Other_designations "
    "Modification_date"
)
GENES = """\
9606,11,ZAP1,-,ZP|Z-1,-,1,-,zap kinase 1,protein-coding,MT-ZAP1,zap kinase 1,O,"zapping" enzyme|zapase,-
9606,12,NEWENTRY,-,-,-,-,-,placeholder,other,-,-,-,-,-
9606,13,LOC13,-,-,-,-,-,enhancer,biological-region,-,-,-,-,-
7227,14,nan,Dmel_CG1,-,-,-,-,-,protein-coding,-,-,-,-,-
""".replace(",", "\t")
UNIPROT = """\
ID   ZAP1_HUMAN              Reviewed;         12 AA.
AC   Q00001; Q00002;
DE   RecName: Full=Zap kinase 1 {ECO:0000305};
DE            Short=ZK1;
DE            EC=2.7.1.1;
DE   AltName: Full=Zapase;
DE   Contains:
DE     RecName: Full=Zap peptide;
GN   Name=ZAP1;2 {ECO:0000303|PubMed:1,
GN   ECO:0000312|HGNC:HGNC:1}; Synonyms=ZP,
GN   Z-1;
OX   NCBI_TaxID=9606;
DR   GeneID; 11; -.
//
ID   Q00003      PRELIMINARY;      PRT;   12 AA.
AC   Q00003;
DE   Ca(2+) zipper precursor (EC 1.1.1.1) (Zip(A)
DE   protein) (Fragment).
GN   ZIP OR ZIPA.
OX   NCBI_TaxID=10090;
DR   GeneID; 21; -.
DR   GeneID; 22; -.
//
"""


@pytest.fixture
def left_out():
    return Counter()


@pytest.fixture
def read(tmp_path, left_out):
    def rows(content, *fields, **options):
        path = tmp_path / "source"
        path.write_bytes(gzip.compress(content.encode()))
        batches = list(read_names(path, TableOptions(**options), left_out))
        assert all(batch.schema == NAME_SCHEMA for batch in batches)
        return [tuple(row[field] for field in ("name", *fields)) for batch in batches for row in batch.to_pylist()]

    return rows


@pytest.mark.parametrize("header", ["#" + COLUMNS.replace(" ", "\t"), f"#Format: {COLUMNS} (tabs separate)"])
def test_gene_info(read, left_out, header):
    assert read(f"{header}\n{GENES}", "kind", "gene_id", "tax_id") == [
        ("ZAP1", Kind.SYMBOL, 11, 9606),
        ("zap kinase 1", Kind.FULL_NAME, 11, 9606),
        *((alias, Kind.ALIAS, 11, 9606) for alias in ("ZP", "Z-1", "MT-ZAP1")),
        *((name, Kind.DESIGNATION, 11, 9606) for name in ('"zapping" enzyme', "zapase")),
        ("nan", Kind.SYMBOL, 14, 7227),
        ("Dmel_CG1", Kind.ALIAS, 14, 7227),
    ]
    assert left_out == {"NEWENTRY placeholder": 1, "biological region": 1}


def test_blocks_of_other_species_are_skipped_unparsed(tmp_path, monkeypatch, left_out):
    monkeypatch.setattr(textfile, "_BLOCK", 1)
    path = tmp_path / "gene_info"
    path.write_text(f"#Format: {COLUMNS}\n{GENES}")
    batches = read_names(path, left_out=left_out, species=[7227])
    assert [name for batch in batches for name in batch["name"].to_pylist()] == ["nan", "Dmel_CG1"]
    assert left_out == {"gene of another species": 3}


def test_hgnc(read, left_out):
    content = (
        "hgnc_id,symbol,name,status,alias_symbol,alias_name,prev_symbol,prev_name,entrez_id\n"
        'HGNC:1,ZAP1,zap kinase,Approved,"ZP|Z-1",,,,11.0\nHGNC:2,OLD,gone,Entry Withdrawn,,,,,\nHGNC:3,NEW,,Approved\n'
    )
    assert read(content.replace(",", "\t"), "gene_id", "tax_id", "source_id") == [
        *((name, 11, 9606, "HGNC:1") for name in ("ZAP1", "zap kinase", "ZP", "Z-1")),
        ("NEW", None, 9606, "HGNC:3"),
    ]
    assert left_out == {"withdrawn entry": 1}


def test_uniprot_in_both_forms(read):
    first, second = (11, 9606, "Q00001"), (None, 10090, "Q00003")
    assert read(UNIPROT, "kind", "gene_id", "tax_id", "source_id") == [
        ("ZAP1;2", Kind.SYMBOL, *first),
        ("Zap kinase 1", Kind.FULL_NAME, *first),
        *((alias, Kind.ALIAS, *first) for alias in ("ZP", "Z-1", "ZK1")),
        *((name, Kind.DESIGNATION, *first) for name in ("Zapase", "Zap peptide")),
        ("ZIP", Kind.SYMBOL, *second),
        ("Ca(2+) zipper", Kind.FULL_NAME, *second),
        ("ZIPA", Kind.ALIAS, *second),
        ("Zip(A) protein", Kind.DESIGNATION, *second),
    ]


# Each would take hours if an expression were tried anew from every place.
@pytest.mark.parametrize(("code", "piece"), [("DE", " "), ("DE", "Full="), ("GN", "Name="), ("GN", "{ECO:")])
def test_a_long_uniprot_field_that_never_closes(read, code, piece):
    content = UNIPROT.replace("OX   ", f"{code}   x{piece * 1_000_000}x\nOX   ", 1)
    assert read(content) == read(UNIPROT)


def test_families_and_aliases_are_databases(read):
    assert read("family_id,name\nZAP_family,zaps\n", "kind", "family") == [("zaps", Kind.FAMILY, "ZAP_family")]
    assert read("tax_id\tgene_id\tname\n10116\t5\tZp\n", "kind", "gene_id", "tax_id") == [("Zp", Kind.ALIAS, 5, 10116)]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('name,id\n"zap, long",007\nNA,\n', {}),
        ("My genes;\n;\nID;Name;note\n007;zap, long ;x\n;;\n;NA;\n", {}),
        ("Code\tGene name\n007\tzap, long\n\tNA\n", {"name_column": "gene name", "id_column": "code"}),
        ("007~|~zap, long\n~|~NA\n", {"separator": "~|~", "name_column": "2", "id_column": "1"}),
        ("code\tsymbol\n007\tzap, long\n\tNA\n", {"name_column": "2", "id_column": "1"}),
        ("zap, long|007|DNA\nliver|1|organ\nNA||dna\n", {"name_column": "1", "id_column": "2", "where": ("3", "DNA")}),
    ],
)
def test_a_users_table(read, content, options):
    expected = [("zap, long", Kind.LISTED, "007"), ("NA", Kind.LISTED, None)]
    assert read(content, "kind", "source_id", **options) == expected


@pytest.mark.parametrize("header", ["", "name\n", "Gene symbol\n", "# my list\n"])
@pytest.mark.parametrize("name", ["zap, long", '"zap, long"'])
def test_a_name_a_line(read, left_out, header, name):
    assert read(f"{header}TNF-α\n\n{name}\n9-Sep\n7157\n p53 \n") == [("TNF-α",), ("zap, long",), ("p53",)]
    assert left_out["turned into a date by a spreadsheet"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("ZAP1\t7\nZIP\t8\n", "--name-column"),
        ("ZAP1, ZIP, ZOP\n", "--name-column"),
        ("tax_id,gene_id,name\n9606,x7,ZAP1\n", "gene_id is not a whole number.*x7"),
        ("#Format: tax_id GeneID Symbol\n9606\t11\tZAP1\n", 'no column "description"'),
        (UNIPROT[:-3], "middle of an entry"),
    ],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_real_databases(real_data):
    for path in (real_data / "lexicon-formats").glob("*/*"):
        rows = [row for batch in read_names(path) for row in batch.to_pylist()]
        assert rows, path
        assert all(row["tax_id"] and row["kind"] != Kind.LISTED and "ECO:" not in row["name"] for row in rows), path
