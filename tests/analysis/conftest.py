import json
import logging
from typing import NamedTuple

import pytest
from typer.testing import CliRunner

from bulktag.analysis import export, scan
from bulktag.cli.main import app
from bulktag.core.errors import BulktagError
from tests.analysis.support import make_dataset


class Outcome(NamedTuple):
    status: int
    stdout: str
    messages: str

    @property
    def rows(self):
        assert self.status == 0, self.messages
        return json.loads(self.stdout)

    def column(self, name):
        return [row[name] for row in self.rows]


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Its path has quotes, spaces, a pattern that its neighbour matches, and what DuckDB takes for a column."""
    parent = tmp_path_factory.mktemp("data") / "year=1999"
    make_dataset(parent / 'it\'s "é" 1xy', [])
    return make_dataset(parent / 'it\'s "é" [1]*?')


@pytest.fixture
def run(caplog, monkeypatch):
    """A command in this process, with several stretches even in a small dataset."""
    monkeypatch.setattr(scan, "STRETCH", 4)
    monkeypatch.setattr(export, "_STRETCH", 4)
    caplog.set_level(logging.INFO, "bulktag")

    def invoke(*arguments, **options):
        caplog.clear()
        try:
            done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)
        except BulktagError as error:
            return Outcome(error.exit_status, "", "\n".join([*caplog.messages, str(error)]))
        return Outcome(done.exit_code, done.stdout, "\n".join([*caplog.messages, done.stderr]))

    return invoke
