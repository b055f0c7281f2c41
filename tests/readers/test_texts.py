import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bulktag.core.errors import BulktagError
from bulktag.readers import textfile, texts
from bulktag.readers.texts import read_texts


def read(path, content=None, *columns):
    if content is not None:
        path.write_bytes(gzip.compress(content.encode()) if path.suffix == ".gz" else content.encode())
    found = read_texts(path, *columns)
    batches = list(found.batches)
    assert all(batch.schema.types[:-1] == found.keys.types for batch in batches)
    return [tuple(row.values()) for batch in batches for row in batch.to_pylist()]


def test_plain_text_has_a_text_on_each_line(tmp_path):
    assert read(tmp_path / "a.txt", 'PAR1, "p53"\r\n\r\n{x}') == [(1, 'PAR1, "p53"'), (2, ""), (3, "{x}")]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.CSV", 'ID,Text\n007,"a\r\nb"\nNA,\n', ()),
        ("a.txt", 'Export\t\nPMID\tThe abstract\n007\t"a\r\nb"\nNA\n', ("the abstract", "pmid")),
        ("a.jsonl.gz", '{"id": "007", "text": "a\\r\\nb"}\n{"id": "NA", "text": ""}', ()),
        ("a", '{"K": "007", "T": "a\\r\\nb"}\r\n{"T": "", "K": "NA"}\r\n\r\n', ("t", "k")),
    ],
)
def test_ids_and_cells_stay_as_they_are(tmp_path, name, content, columns):
    assert read(tmp_path / name, content, *columns) == [(1, "007", "a\r\nb"), (2, "NA", "")]


@pytest.mark.parametrize(("last", "ids"), [("null", [7, None]), ('"x"', ["7", "x"]), ("1.10", ["7", "1.10"])])
def test_json_ids_are_numbers_only_if_all_are(tmp_path, last, ids):
    rows = read(tmp_path / "a.jsonl", f'{{"id": 7, "text": "\\ud800 p53"}}\n{{"id": {last}, "text": NaN}}')
    assert rows == [(1, ids[0], "? p53"), (2, ids[1], None)]


def test_parquet_keeps_the_type_of_its_ids(tmp_path):
    pq.write_table(pa.table({"body": pa.array(["p53", None]).dictionary_encode(), "n": [None, 5]}), tmp_path / "a")
    assert read(tmp_path / "a", None, "Body", "n") == [(1, None, "p53"), (2, 5, None)]
    with pytest.raises(BulktagError, match="holds int64, not text"):
        read(tmp_path / "a", None, "n")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "My papers\nPMID,Title\n1,p53\n2,x\n", "--column; its columns are: PMID, Title"),
        ("a.jsonl", '{"title": "p53"}', "--column; its columns are: title"),
        ("a.json", '[{"text": "p53"}]', "line 1 is not a JSON object"),
        ("a.jsonl", '{"text": "p53"}\n{"text": ["p53"]}', "on line 2.*is a list"),
        ("a.parquet", "PAR1", "not a whole Parquet file"),
    ],
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(BulktagError, match=cause):
        read(tmp_path / name, content)


@pytest.mark.parametrize("damaged", [b"text", b"Mdm2"])
def test_parquet_that_is_not_utf8_is_refused(tmp_path, damaged):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["Mdm2"]}), path, compression="none", store_schema=False)
    path.write_bytes(path.read_bytes().replace(damaged, b"ab\xf0\x9f"))
    with pytest.raises(BulktagError, match="not a whole Parquet file"):
        read(path)


def test_parquet_with_two_columns_of_texts_is_refused(tmp_path):
    pq.write_table(pa.table([["p53"], ["Mdm2"]], ["text", "text"]), tmp_path / "a.parquet")
    with pytest.raises(BulktagError, match='two columns are headed "text"'):
        read(tmp_path / "a.parquet")


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_long_texts_come_a_few_at_a_time(tmp_path, monkeypatch, name):
    monkeypatch.setattr(textfile, "_BLOCK", 3000)
    monkeypatch.setattr(texts, "_BATCH_BYTES", 3000)
    written = [f"{number:1000}" for number in range(50)]
    (tmp_path / "a.jsonl").write_text("".join(f'{{"text": "{text}"}}\n' for text in written))
    pq.write_table(pa.table({"text": written}), tmp_path / "a.parquet")
    assert max(map(len, read_texts(tmp_path / name).batches)) <= 4
    assert read(tmp_path / name) == list(enumerate(written, 1))
