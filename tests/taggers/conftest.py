from functools import cache

import pytest

from bulktag import Tagger


@pytest.fixture(scope="session")
def bundled():
    """A tagger for each bundled model, by name."""
    return cache(Tagger)
