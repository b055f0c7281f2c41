import gzip

import pytest

from bulktag.core.errors import InputError, RefusedError
from bulktag.readers import textfile
from bulktag.readers.textfile import first_lines, numbered_lines


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_every_way_of_saving_gives_the_same_lines(tmp_path, monkeypatch, encoding, end, pack):
    monkeypatch.setattr(textfile, "_BLOCK", 6)  # the first block ends between CR and LF
    path = tmp_path / "names"
    path.write_bytes(pack(end.join(["TNF-α", "", "a\u2028b", "p53"]).encode(encoding)))
    assert list(numbered_lines(path)) == [(1, "TNF-α"), (2, ""), (3, "a\u2028b"), (4, "p53")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Krüppel".encode("cp1252"), "not UTF-8"),
        (gzip.compress(b"p53\n" * 1000)[:-12], "cut short"),
        (b"PK\x03\x04\x14\x00\x00\x00", "not a text file"),
        (b"x" * 100, "longer than 50"),
    ],
)
def test_bad_bytes_name_the_file_and_the_cause(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(textfile, "_BLOCK", 10)
    monkeypatch.setattr(textfile, "MAX_LINE", 50)
    path = tmp_path / "names.txt"
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"names.txt: .*{cause}"):
        first_lines(path)


@pytest.mark.parametrize(("name", "cause"), [("absent", "no such file"), (".", "a folder")])
def test_what_is_no_file_is_named(tmp_path, name, cause):
    with pytest.raises(RefusedError, match=cause):
        list(numbered_lines(tmp_path / name))


@pytest.mark.parametrize("before", range(12))
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", ""])
def test_the_limit_on_a_line_does_not_depend_on_where_it_starts(tmp_path, monkeypatch, before, end):
    monkeypatch.setattr(textfile, "_BLOCK", 10)
    monkeypatch.setattr(textfile, "MAX_LINE", 50)
    path = tmp_path / "names.txt"
    path.write_text("\n" * before + "x" * 50 + end, newline="")
    assert list(numbered_lines(path))[before:] == [(before + 1, "x" * 50)]
    path.write_text("\n" * before + "x" * 51 + end, newline="")
    with pytest.raises(InputError, match="longer than 50"):
        list(numbered_lines(path))


def test_a_gzip_that_inflates_a_thousandfold_is_refused_but_not_its_content(tmp_path, monkeypatch):
    monkeypatch.setattr(textfile, "FREELY_INFLATED_BYTES", 1000)
    content, path = (b"a" * 999_999 + b"\n") * 2, tmp_path / "names"
    path.write_bytes(content)
    assert len(first_lines(path)) == 2
    path.write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match="names: inflates to over 250 times"):
        first_lines(path)
