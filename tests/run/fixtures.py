"""Fixtures for the tests of runs and of datasets."""

from unittest import mock

import pyarrow as pa
import pytest

from bulktag.lexicon.build import LexiconBuilder
from bulktag.lexicon.lexicon import save_lexicon
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.run import mapping, options
from bulktag.run.tagging import tag_files
from tests.run.support import GENES


def write_lexicon(path, names):
    builder = LexiconBuilder()
    builder.add(pa.RecordBatch.from_pylist(names, NAME_SCHEMA))
    save_lexicon(builder.finish(), path)
    return path


@pytest.fixture(scope="session")
def small_lexicon(tmp_path_factory):
    names = [{"name": name, "kind": Kind.SYMBOL, "gene_id": id_, "tax_id": 9606} for name, id_ in GENES.items()]
    return write_lexicon(tmp_path_factory.mktemp("lexicon") / "small.lexicon", names)


@pytest.fixture(scope="module")
def small_bundle(small_lexicon):
    """Bundle three genes and the dictionary model, so that a run in this process takes milliseconds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(options, "BUNDLED_LEXICON", small_lexicon)
        patch.setattr(options, "DEFAULT_MODEL", "dictionary")
        patch.setattr(mapping, "gc", mock.Mock())  # a full collection takes longer than such a run
        yield


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "in"


@pytest.fixture
def tag(small_bundle, out):
    return lambda *inputs, output=out, workers=1, **more: tag_files(inputs, output, workers=workers, **more)
