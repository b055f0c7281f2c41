"""As in a container: the user has no name and no home folder, and may not write to the install."""

import os
from pathlib import Path

import platformdirs
import pytest

import bulktag
from tests.run.support import Record, snapshot, write

NAMELESS = "import pwd\npwd.getpwuid = pwd.getpwnam = {}.__getitem__\n"


@pytest.fixture
def homeless(cli, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NAMELESS)
    environment = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), str(Path(bulktag.__file__).parents[1])]),
        "PYTHONDONTWRITEBYTECODE": "1",
        # Compiling takes minutes, so tests/core/test_kernels.py covers having no cache.
        "BULKTAG_CACHE": os.environ.get("BULKTAG_CACHE") or platformdirs.user_cache_dir("bulktag"),
    }
    (folder := tmp_path / "work").mkdir()
    return lambda *arguments: cli(*arguments, cwd=folder, env=environment)


def test_commands_write_only_what_they_are_asked_to(homeless, tmp_path):
    source = write(tmp_path / "papers.xml", Record(1))
    install = Path(bulktag.__file__).parent
    before = snapshot(install)
    for command in (
        ["tag", source, "-o", "out"],
        ["find", "out", "TP53", "-o", "papers.xlsx"],
        ["export", "out", "-o", "papers.json"],
        ["report", "out", "-o", "report.html"],
        ["sql", "out", "SELECT now(), count(*) FROM 'out/mentions/*.parquet'"],
    ):
        done = homeless(*command)
        assert done.returncode == 0, done.stderr
    assert {path.name for path in (tmp_path / "work").iterdir()} == {"out", "papers.xlsx", "papers.json", "report.html"}
    assert snapshot(install) == before


@pytest.mark.parametrize(
    "command",
    [
        ["tag", "~/in.xml", "-o", "out"],
        ["tag", "in.xml", "-o", "~data/x"],
        ["genes", "~data/out"],
        ["tag", "--config", "../c"],
    ],
)
def test_a_path_from_an_unknown_home_is_refused(homeless, tmp_path, command):
    (tmp_path / "c").write_text('output = "~/out"')
    write(tmp_path / "work" / "in.xml", Record(1))
    done = homeless(*command)
    assert (done.returncode, "no such home folder" in done.stderr) == (2, True)
