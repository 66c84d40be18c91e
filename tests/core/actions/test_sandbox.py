import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pickclip_core.actions.sandbox import check_script, run_script
from pickclip_core.errors import PickclipError


def workers(process):
    return [child for child in process.children(recursive=True) if child.name().startswith("monty")]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("text", "é\0\r\n"),
        ("x = 'ü'\r\ny = 'ö'; (x +\r\n y)  # both", "üö"),
        ("str = text[0]\nstr", "é"),
        ("import time\ntime.sleep(3600)\n'awake'", "awake"),
    ],
)
def test_the_last_expression_is_the_result(script, expected):
    assert run_script(script, "é\0\r\n") == expected


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("import time\nwhile True:\n    time.sleep(9)\n    print('x' * 999)", "more than 2 seconds"),
        ("'x' * 10**9", "more than 256 MiB"),
        ("open('notes.txt').read()", "a file on line 1"),
        ("import os\nos.environ['HOME']", "the environment or the system on line 2"),
        ("import socket", "cannot use the network"),
        ("x = 1\ndef f():\n    return 1 / 0\nf()", "line 3: ZeroDivisionError"),
        ("def f():\n    f()\nf()", "RecursionError"),
        ("raise SystemExit", "SystemExit"),
        ("raise ValueError('x' * 10**6)", ": x{300}…$"),
        ("text\ndef f(:", "syntax error on line 2"),
        ("len(text)", "not a string"),
        ("lambda: text", "not a string"),
        ("result = text", "not a string"),
        ("", "not a string"),
        ("'é' * (9 << 20)", "larger than 16 MiB"),
        ("'\\ud800'", "lone surrogate"),
    ],
)
def test_a_failure_is_explained_and_leaves_no_worker(script, message):
    with pytest.raises(PickclipError, match=message):
        run_script(script, "a")
    assert workers(psutil.Process()) == []
    assert run_script("text", "a") == "a"


def test_a_script_cannot_write_a_file(tmp_path):
    with pytest.raises(PickclipError, match="no access to files"):
        run_script("open(text, 'w').write('x')", str(tmp_path / "written"))
    assert not (tmp_path / "written").exists()


def test_text_with_a_lone_surrogate_is_refused():
    with pytest.raises(PickclipError, match="not valid Unicode"):
        run_script("text", "\ud800")


def test_printing_goes_nowhere(capfd):
    assert run_script("print(text)\ntext", "a") == "a"
    assert capfd.readouterr() == ("", "")


def test_threads_get_their_own_results():
    texts = list("abcdefgh")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: run_script("text * 2", text), texts)) == [text * 2 for text in texts]


def test_checking_runs_nothing():
    assert check_script("1 / 0") is None


@pytest.mark.parametrize("script", ["text\n(", "text\nbreak", "def f():\n    yield 1"])
def test_checking_names_the_line(script):
    with pytest.raises(PickclipError, match="syntax error on line 2"):
        check_script(script)


def test_the_worker_ends_when_its_parent_is_killed():
    code = "from pickclip_core.actions.sandbox import run_script; run_script('while True: pass', '')"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        while not (found := workers(psutil.Process(parent.pid))):
            assert parent.poll() is None
            time.sleep(0.02)
        time.sleep(0.2)
        parent.kill()
    try:
        while found[0].status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        assert not found[0].is_running()
