import re
from pathlib import Path

import pytest

from bulktag.core.errors import RefusedError
from bulktag.run.config import _KINDS, with_config


def test_the_example_shows_every_option(tmp_path):
    example = (Path(__file__).parents[2] / "conf/run.toml").read_text()
    (file := tmp_path / "run.toml").write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", example))
    assert with_config(file, **dict.fromkeys(_KINDS)).keys() == _KINDS.keys()


def test_the_command_line_wins_and_paths_start_beside_the_file(tmp_path):
    file = tmp_path / "run.toml"
    file.write_bytes(b'\xef\xbb\xbfworkers = 4\r\nKeep-Text = true\r\nmodel = "my.model"\r\ninputs = ["a", "/b"]\r\n')
    assert with_config(file, workers=None, keep_text=False, model=None, inputs=None, species=None) == {
        "workers": 4,
        "keep_text": False,
        "model": tmp_path / "my.model",
        "inputs": [tmp_path / "a", Path("/b")],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("worker = 2", "unknown option 'worker'"),
        ('workers = "many"', "valid integer"),
        ("workers: 2", "not valid TOML"),
        ('model = "~9"', "no such home"),
        pytest.param("a." * 20_000 + "a = 1", "1,000 dots", id="dots"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    (file := tmp_path / "run.toml").write_text(text)
    with pytest.raises(RefusedError, match=f"run.toml: .*{cause}"):
        with_config(file)
