import pickle
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from bulktag.core import plain_pickle
from bulktag.core.arrays import Array
from bulktag.core.errors import RefusedError


class Inner(NamedTuple):
    table: Array
    empty: Array


@dataclass
class Content:
    name: str
    inner: Inner | None
    extra: dict[str, int]


CONTENT = Content("α", Inner(np.arange(6, dtype=np.int16).reshape(3, 2).T, np.zeros((0, 3))), {"a": 1})


@pytest.fixture
def path(tmp_path):
    plain_pickle.save(tmp_path / "x.model", "model", 1, CONTENT)
    return tmp_path / "x.model"


def load(path, kind="model", version=1, content=Content):
    return plain_pickle.load(path, kind, version, content)


def test_content_comes_back_with_arrays_that_kernels_can_take(path):
    loaded = load(path)
    assert (loaded.name, loaded.extra) == ("α", {"a": 1})
    assert loaded.inner.table.tolist() == [[0, 2, 4], [1, 3, 5]]
    assert loaded.inner.empty.shape == (0, 3)
    assert loaded.inner.table.flags.writeable and loaded.inner.table.flags.c_contiguous


def test_objects_are_not_written(tmp_path):
    with pytest.raises(TypeError, match="not plain data"):
        plain_pickle.save(tmp_path / "x", "model", 1, Content("a", None, {"path": Path()}))
    assert not list(tmp_path.iterdir())


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_file_cannot_run_code(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(plain_pickle._Pickler, "reducer_override", lambda *_: NotImplemented)
        plain_pickle.save(tmp_path / "forged", "model", 1, Touch(tmp_path / "ran"))
    (tmp_path / "bare").write_bytes(pickle.dumps(Touch(tmp_path / "ran")))
    with pytest.raises(RefusedError, match="refers to the code"):
        load(tmp_path / "forged")
    with pytest.raises(RefusedError, match="not a bulktag model"):
        load(tmp_path / "bare")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a bulktag model"),
        (lambda data: data[:20], "damaged or cut short"),
        (lambda data: data[:-1], "damaged or cut short"),
        (lambda data: data[:-64] + b"\1" + data[-63:], "damaged or cut short"),
    ],
)
def test_damage_is_named(path, damage, cause):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(RefusedError, match=f"x.model: .*{cause}"):
        load(path)


@pytest.mark.parametrize(
    "pickled", [b"Nr\xff\xff\xff\x00.", b"})" + b"\x85" * 500_000 + b"Ns."], ids=["memo", "tuples"]
)
def test_a_pickle_that_would_exhaust_memory_or_the_stack_is_refused(path, pickled):
    path.write_bytes(plain_pickle._HEADER.pack(b"bulktag", b"model", 1, zlib.crc32(pickled), len(pickled)) + pickled)
    with pytest.raises(RefusedError, match="shared or deeply nested"):
        load(path)


def test_another_kind_format_or_layout_is_refused(path):
    with pytest.raises(RefusedError, match="not a bulktag lexicon"):
        load(path, kind="lexicon")
    with pytest.raises(RefusedError, match="has format 1, and this release reads format 0"):
        load(path, version=0)
    with pytest.raises(RefusedError, match="in place of Inner"):
        load(path, content=Inner)
    with pytest.raises(RefusedError, match="cannot open"):
        load(path.parent)
