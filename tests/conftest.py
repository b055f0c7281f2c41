import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder with `corpora/`, `genes/`, `lexicon-formats/` and `pubmed/`."""
    folder = os.environ.get("BULKTAG_DATA")
    if not folder:
        pytest.skip("BULKTAG_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    """Run the command as a user does; no outcome may be a traceback."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "bulktag", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
