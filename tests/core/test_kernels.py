import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bulktag

PROGRAM = "import logging; logging.basicConfig(level='INFO'); from bulktag.caller import call; print(call())"
WARMED = """
import logging, time
from bulktag.caller import call
from bulktag.core.cache import once_per_install
logging.basicConfig(level="INFO")
once_per_install("call", lambda: (print("warming"), time.sleep(1), call()))
print(call())
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the cache's code, with a kernel that reads a constant from another file."""
    package = tmp_path / "bulktag"
    shutil.copytree(Path(bulktag.__file__).parent / "core", package / "core")
    (package / "__init__.py").touch()
    (package / "callee.py").write_text("VALUE = 1\n")
    (package / "caller.py").write_text(
        "from bulktag.callee import VALUE\nfrom bulktag.core.kernels import kernel\n"
        "@kernel\ndef call():\n    return VALUE\n"
    )
    return package


def run(install, cache, program=PROGRAM):
    environment = os.environ | {"BULKTAG_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=install.parent, env=environment, capture_output=True, text=True, check=True
    )
    return done.stdout.strip(), done.stderr


def test_a_kernel_compiles_once_and_again_when_what_it_imports_changes(install, tmp_path):
    first, again = run(install, tmp_path / "cache"), run(install, tmp_path / "cache")
    assert first[0] == "1" and "Compiling" in first[1]
    assert again == ("1", "")
    (install / "callee.py").write_text("VALUE = 2\n")
    assert run(install, tmp_path / "cache")[0] == "2"


def test_of_processes_that_start_together_one_compiles(install, tmp_path):
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda _: run(install, tmp_path / "cache", WARMED), range(3)))
    outcomes = sorted((printed.split(), "Compiling" in messages) for printed, messages in runs)
    assert outcomes == [(["1"], False), (["1"], False), (["warming", "1"], True)]


def test_another_kind_of_processor_warms_up_for_itself(install, tmp_path):
    other = "import numba, llvmlite.binding as llvm, bulktag.caller; llvm.get_host_cpu_name = lambda: 'generic'"
    printed = [run(install, tmp_path / "cache", start + WARMED)[0].split() for start in ("", other, "")]
    assert printed == [["warming", "1"], ["warming", "1"], ["1"]]


def test_it_warms_up_where_the_lock_cannot_be_had(install, tmp_path):
    (tmp_path / "cache" / "lock").mkdir(parents=True)
    assert run(install, tmp_path / "cache", WARMED)[0].split() == ["warming", "1"]


def test_a_programs_own_use_of_numba_is_left_alone(install, tmp_path):
    own = "import numba, bulktag.caller, logging; logging.basicConfig(level='INFO'); "
    assert run(install, tmp_path / "cache", own + "print(numba.njit(eval('lambda: 3', {}))())") == ("3", "")


def test_it_works_with_nowhere_to_keep_the_cache(install):
    value, messages = run(install, install / "callee.py" / "cache")
    assert value == "1" and "Set BULKTAG_CACHE" in messages
    assert not list(install.rglob("*.nbi"))


def test_it_works_for_a_user_with_no_home(install, monkeypatch):
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(variable, raising=False)
    value, messages = run(install, "", "import pwd; pwd.getpwuid = {}.__getitem__; " + PROGRAM)
    assert value == "1" and "Set BULKTAG_CACHE" in messages
