import csv
import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.cli.destination import Destination
from bulktag.core.errors import InputError, RefusedError


def write(path, **columns):
    table = pa.table(columns)
    Destination(path, None, False).write(table.schema, table.to_batches(max_chunksize=2))
    return path


def read_csv(path, separator=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@given(st.lists(st.text(' ,;"\\\t\r\n\x1b\u2028aα𝛼').map("a{}".format), min_size=1))
def test_text_reads_back_from_every_format(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("tables")
    assert read_csv(write(folder / "t.csv", text=texts))[1:] == [[text] for text in texts]
    assert read_csv(write(folder / "t.TSV", text=texts), "\t")[1:] == [[text] for text in texts]
    lines = write(folder / "t.jsonl", text=texts).read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["text"] for line in lines] == texts
    assert json.loads(write(folder / "t.json", text=texts).read_bytes()) == [{"text": text} for text in texts]
    assert pq.read_table(write(folder / "t.parquet", text=texts))["text"].to_pylist() == texts


def test_no_cell_is_a_formula(tmp_path):
    texts = ["=1+1", "@SUM(A1)", " +x", "-/-", "-5", "007", "a;=b"]
    path = write(tmp_path / "t.csv", **{"=name": texts})
    assert path.read_text().splitlines() == ["'=name", "'=1+1", "'@SUM(A1)", "' +x", "'-/-", "-5", "007", '"a;=b"']


def test_other_types_and_nulls(tmp_path):
    columns = {
        "score": pa.array([0.1, None], pa.float32()),
        "ratio": [-1.5, float("nan")],
        "aliases": [["a", "b"], None],
        "day": [datetime.date(2020, 1, 2), None],
        "flag": [True, None],
    }
    assert read_csv(write(tmp_path / "t.csv", **columns))[1:] == [
        ["0.1", "-1.5", '["a", "b"]', "2020-01-02", "true"],
        ["", "nan", "", "", ""],
    ]
    assert list(map(json.loads, write(tmp_path / "t.jsonl", **columns).read_text().splitlines())) == [
        {"score": 0.1, "ratio": -1.5, "aliases": ["a", "b"], "day": "2020-01-02", "flag": True},
        dict.fromkeys(columns),
    ]


def test_a_whole_float_stays_a_float_in_json(tmp_path):
    assert write(tmp_path / "t.jsonl", score=[1.0]).read_text() == '{"score": 1.0}\n'


def test_a_table_without_rows_keeps_its_columns(tmp_path):
    assert read_csv(write(tmp_path / "t.csv", text=pa.array([], pa.string()))) == [["text"]]
    assert pq.read_table(write(tmp_path / "t.parquet", text=pa.array([], pa.string()))).column_names == ["text"]


def test_a_failure_leaves_the_former_file(tmp_path):
    def batches():
        yield pa.record_batch({"text": ["new"]})
        raise InputError("cut short")

    path = write(tmp_path / "t.csv", text=["old"])
    with pytest.raises(InputError):
        Destination(path, None, False).write(pa.schema({"text": pa.string()}), batches())
    assert (read_csv(path), list(tmp_path.iterdir())) == ([["text"], ["old"]], [path])


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(RefusedError, match=r"\.csv, \.tsv, \.jsonl, \.json, \.parquet"):
        write(tmp_path / "t.xls", text=["a"])
