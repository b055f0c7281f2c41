import pytest

from bulktag.analysis.lists import read_genes, read_pmids
from bulktag.core.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "list.txt").write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "TP53\nMDM2\nTP53",
        "# mine\r\n\r\n TP53\xa0\r\nMDM2\t\r\n",
        "TP53, MDM2\n",
        "TP53 MDM2",
        "TP53,\nMDM2\n",
        '"TP53"\n"MDM2"\n',
        "'TP53', 'MDM2'",
        "Gene\nTP53\nMDM2\n",
        "Gene\nTP53\nGene\nMDM2\n",
        "My hits;;\n;;\nrank;Gene Symbol;fold\n1;TP53;2,5\n2;MDM2;1,5\n;;\n",
        "gene_id\tgene_name\nENSG00000141510\tTP53\nENSG00000135679.2\tMDM2\n",
        '"","gene"\n"1","TP53"\n"2",NA\n"3","MDM2"\n',
    ],
)
def test_a_list_of_genes_however_it_is_saved(saved, text, encoding):
    assert read_genes(saved(text, encoding)) == ["TP53", "MDM2"]


def test_an_id_is_preferred_to_a_symbol(saved):
    assert read_genes(saved("symbol,gene_id\n9-Sep,10801\nTP53,\nTNF,NA\n")) == ["10801", "TP53", "TNF"]


@pytest.mark.parametrize(("text", "column"), [("1,TP53\n2,MDM2\n", "2"), ("gene,hit\nA,TP53\nB,MDM2\n", "HIT")])
def test_a_chosen_column(saved, text, column):
    assert read_genes(saved(text), column) == ["TP53", "MDM2"]


@pytest.mark.parametrize(
    "text",
    [
        "12\n34\n",
        "12, 34",
        "PMID: 12 PMID: 34",
        "12.0\n0034\n12\n",
        "https://pubmed.ncbi.nlm.nih.gov/12/\nPMID:34\n",
        '\ufeffPMID,Title\n"12","A, b"\n"34","C"\n',
    ],
)
def test_a_list_of_pmids_however_it_is_saved(saved, text):
    assert read_pmids(saved(text)) == [12, 34]


def test_pmids_with_their_thousands_marked(saved):
    assert read_pmids(saved('PMID\n"12,345,678"\n2.345.678\n12\xa0345\xa0679\n')) == [12345678, 2345678, 12345679]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_genes, "\n\n", "empty"),
        (read_genes, "1,TP53\n2,MDM2\n", "--column"),
        (read_genes, "1\t\t\t\tTP53\n2\t\t\t\tMDM2\n", "--column"),
        pytest.param(read_genes, "TP53\t\n" * 200 + "MDM2\t\t\tMDM4\n", "several cells", id="a late wide row"),
        (read_pmids, "12\nPMC34\n", '"PMC34" is not a PMID'),
        (read_pmids, "12\n3.4E+07\n", "is not a PMID"),
        (read_pmids, "12,345,678\n23,456,789\n", "several cells"),
    ],
)
def test_an_unclear_list_is_refused(saved, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(text))
