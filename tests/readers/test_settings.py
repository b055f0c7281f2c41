import pytest

from bulktag.core.errors import RefusedError
from bulktag.readers.settings import MAX_CHARACTERS, MAX_DOTS, parse_settings, read_settings_text

FAULTS = {
    "nested too deeply": "a = " + "[" * 5000,
    "over 1,000 dots": "a." * (MAX_DOTS + 1) + "a = 1",
    "over 100,000 characters": "#" * (MAX_CHARACTERS + 1),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_limits(tmp_path, cause):
    (tmp_path / "my.toml").write_text(FAULTS[cause])
    with pytest.raises(RefusedError, match=f"my.toml: .*{cause}"):
        parse_settings(read_settings_text(tmp_path / "my.toml"), "my.toml")
