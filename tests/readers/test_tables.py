import csv
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bulktag.core.errors import InputError
from bulktag.readers import tables, textfile
from bulktag.readers.tables import find_header, read_table


def read(path, content=None, columns=("id", "text")):
    if content is not None:
        path.write_bytes(content.encode())
    layout = find_header(textfile.first_lines(path), lambda layout: layout.has("id"))
    batches = read_table(path, layout, columns)
    return [row for rows in batches for row in zip(*(column.to_pylist() for column in rows.columns), strict=True)]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"a, b"\nNA,\n',
        "id;text\r\n007;a, b\r\nNA;\r\n",
        "\ufeffID\t Text \n007\ta, b\nNA\n",
        'sep=,\nMy export\n\n"text","id"\n"a, b","007"\n"","NA"',
        'id,text,,\n007,"a, b",,,\n\ufeffid,text,,\nNA,\n',
    ],
)
def test_cells_are_kept_as_typed_however_the_table_was_saved(tmp_path, content):
    assert read(tmp_path / "t", content) == [("007", "a, b"), ("NA", "")]


def test_quotes_in_a_scripts_tsv_are_text(tmp_path):
    content = 'id\ttext\n1\t"Bystander" cells\n2\t"open\n3\tplain\n4\t"a ""b"""\n5\t"last'
    assert [text for _, text in read(tmp_path / "t", content)] == [
        '"Bystander" cells',
        '"open',
        "plain",
        'a "b"',
        '"last',
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,text\n1,a\n2,b, c\n", "row 2 below the header has more cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', "row 2 has a quote that is never closed"),
        ("id,title\n1,a\n", 'no column "text". Its columns are: id, title'),
        ("id,text,Text\n1,a,b\n", 'two columns are headed "text"'),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "t", content)


CELL = st.text(' ,;"\t\r\naα', max_size=6)


@given(st.lists(st.tuples(CELL, CELL)), st.sampled_from(",;\t"), st.integers(9, 40))
def test_what_the_csv_module_writes_is_read_back_across_blocks(tmp_path_factory, rows, separator, block):
    path = tmp_path_factory.mktemp("table") / "t"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *rows])
    with patch.object(textfile, "_BLOCK", block):
        assert read(path) == rows


def test_quotes_that_never_close_are_followed_once(tmp_path):
    parsed, reader = [], csv.reader

    def counting_reader(lines, **options):
        return reader((parsed.append(line) or line for line in lines), **options)

    with patch.object(csv, "reader", counting_reader):
        assert read(tmp_path / "t", "id\ttext\n" + '5"\t"end\n' * 1000) == [('5"', '"end')] * 1000
    assert len(parsed) < 5000


def test_a_tsv_with_an_open_quote_on_each_line_is_still_read_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(textfile, "_BLOCK", 100)
    (tmp_path / "t").write_text('1\t"open\n' * 1000)
    sizes = [len(rows.numbers) for rows in read_table(tmp_path / "t", tables.Layout(), ["2"])]
    assert sum(sizes) == 1000 and max(sizes) < 20


def test_a_row_is_given_up_at_the_limit_on_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(textfile, "_BLOCK", 20)
    monkeypatch.setattr(tables, "MAX_LINE", 100)
    with pytest.raises(InputError, match="row 1 has a quote that is never closed"):
        read(tmp_path / "t", 'id,text\n1,"a' + '\n","' * 100 + '"\n')


def test_a_refusal_lists_only_so_many_columns(tmp_path):
    with pytest.raises(InputError, match=r"Its columns are: id, a, .{,1000}$"):
        read(tmp_path / "t", "id" + ",a" * 10_000)
