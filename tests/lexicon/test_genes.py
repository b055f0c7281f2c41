"""The table of genes, and the sources that fill it."""

import pytest

from bulktag.core.errors import InputError
from bulktag.lexicon.facts import DISCONTINUED, PAPERS, read_facts
from bulktag.lexicon.genes import GENE_SCHEMA, gene_table
from bulktag.taggers.catalog import BUNDLED_LEXICON
from bulktag.taggers.tagger import Tagger

SOURCES = {
    "genes": """tax_id,GeneID,Symbol,LocusTag,Synonyms,description,type_of_gene,Symbol_from_nomenclature_authority,\
Full_name_from_nomenclature_authority,Other_designations
9606,1,ZORK1,-,QZ7|QX9,zorkin 1,protein-coding,-,-,-
9606,2,ZORK2,-,QZ7,zorkin 2,protein-coding,-,-,-
9606,3,BLIP4,-,-,-,protein-coding,-,-,-
10090,11,Zork1,-,-,-,protein-coding,-,-,-
10090,12,Zorkx,-,-,-,protein-coding,-,-,-
10090,13,Blop4,-,-,-,protein-coding,-,-,-
10090,14,Lone5,-,-,-,protein-coding,-,-,-""",
    "groups": "group,tax_id,gene_id\n1,9606,1\n1,9606,2\n1,10090,11\n1,10090,12",
    "pairs": "#tax_id\tGeneID\trelationship\tOther_tax_id\tOther_GeneID\n9606\t3\tOrtholog\t10090\t13",
    "papers": "#tax_id\tGeneID\tPubMed_ID\n" + "".join(f"9606\t2\t{pmid}\n" for pmid in range(900)),
    "organisms": "tax_id;name;kind\n10090;Mus musculus;Scientific\n\n10090;mice;vertebrate",
}


@pytest.fixture(scope="module")
def lexicon(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("genes")
    for name, content in SOURCES.items():
        (folder / name).write_text(content)
    done = cli("lexicon", "build", *SOURCES, "-o", "lexicon", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "lexicon"


def by_id(table, *gene_ids):
    return {row["gene_id"]: row for row in table.to_pylist() if row["gene_id"] in gene_ids}


def test_a_gene_has_its_species_and_its_one_human_ortholog(lexicon):
    genes = gene_table(lexicon, None)
    assert genes.schema == GENE_SCHEMA
    assert genes["human_gene_id"].to_pylist() == [1, 2, 3, 1, None, 3, None]
    assert genes["species"].to_pylist() == [None] * 3 + ["Mus musculus"] * 4
    assert genes["aliases"][0].as_py() == ["QX9", "QZ7"]


def test_papers_orthologs_and_organisms_reach_the_linker(lexicon):
    tagger = Tagger("dictionary", base_lexicon=lexicon)
    assert [mention.gene_id for mention in tagger.tag("QZ7 binds BLIP4.")] == [2, 3]
    assert [mention.gene_id for mention in tagger.tag("BLIP4 of M. musculus.")] == [13]


def test_a_users_row_wins_and_has_its_gaps_filled(lexicon):
    genes = gene_table(BUNDLED_LEXICON, lexicon)
    gene_ids = genes["gene_id"].to_pylist()
    assert gene_ids == sorted(set(gene_ids))
    rows = by_id(genes.slice(0, 30_000), 1, 22059)
    assert (rows[1]["symbol"], rows[1]["species"]) == ("ZORK1", "Homo sapiens")
    assert (rows[22059]["symbol"], rows[22059]["human_gene_id"]) == ("Trp53", 7157)


@pytest.mark.parametrize(
    ("content", "schema", "rows"),
    [
        ("\ufeffGene_ID,n_papers\r\n7.0, 3\r\n\r\n", PAPERS, [{"gene_id": 7, "papers": 3}]),
        ("gene_id\n7\n", DISCONTINUED, [{"gene_id": 7}]),
        (
            "#tax_id\tGeneID\tDiscontinued_GeneID\tDiscontinued_Symbol\tDiscontinue_Date\n9606\t-\t7\tX\t20050508\n",
            DISCONTINUED,
            [{"gene_id": 7}],
        ),
    ],
)
def test_facts_as_they_are_saved(tmp_path, content, schema, rows):
    (tmp_path / "facts").write_bytes(content.encode())
    (table,) = read_facts(tmp_path / "facts")[1]
    assert (table.schema, table.to_pylist()) == (schema, rows)


@pytest.mark.parametrize("content", ["gene_id\nENSG0001\nTP53", "name,kind,tax_id,id\np53,x,9606,A"])
def test_a_users_names_are_not_facts(tmp_path, content):
    (tmp_path / "names").write_text(content)
    assert read_facts(tmp_path / "names") is None


@pytest.mark.parametrize(
    ("content", "cause"), [("gene_id,n_papers\n7,many", "whole numbers"), ("tax_id,name,kind\n9,elf,myth", '"myth"')]
)
def test_bad_facts_are_named(tmp_path, content, cause):
    (tmp_path / "facts").write_text(content)
    with pytest.raises(InputError, match=cause):
        list(read_facts(tmp_path / "facts")[1])
