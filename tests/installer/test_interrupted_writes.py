"""The real command, when the disk fills, it is killed, or another program writes the same file."""

import itertools
import json
import os
import signal
import sys

import pytest

from tests.support.configs import PLAIN, document, given, install, servers
from tests.support.user import SCRIPTS, User

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and limits")

LARGE = document(padding="x" * 20_000)
INSTALL = ("install", "claude-code", "--config-only")
UNINSTALL = ("uninstall", "claude-code")


def after(preamble, user, *args, **options):
    """Run the command in a process that first runs `preamble`, so that trouble comes at an exact moment."""
    start = f"import runpy; runpy.run_path({str(SCRIPTS / 'pickclip-setup')!r}, run_name='__main__')"
    imports = "import json, os, pathlib, resource, signal, sys"
    return user.run(sys.executable, "-B", "-c", f"{imports}\n{preamble}\n{start}", *args, **options)


def room_for(size):
    return f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


def beside(path):
    return [other.name for other in path.parent.glob(f"*{path.name}*") if other != path]


@pytest.mark.parametrize("room", [0, len(LARGE)], ids=["no room at all", "room for the old text only"])
def test_a_full_disk_changes_nothing_and_the_next_try_works(user, room):
    path = given(user, "claude-code", LARGE)
    assert "could not be written" in after(room_for(room), user, *INSTALL, status=1).stderr
    assert path.read_text() == LARGE and beside(path) == []
    install(user, "claude-code")
    assert set(servers(path)) == {"notes", "Pickclip"}


def test_with_no_room_for_the_backup_nothing_is_removed(user):
    path = given(user, "claude-code", LARGE)
    install(user, "claude-code")
    installed = path.read_bytes()
    assert "File too large" in after(room_for(len(LARGE)), user, *UNINSTALL, status=1).stderr
    assert path.read_bytes() == installed and beside(path) == []
    user.setup(*UNINSTALL)
    assert path.read_text() == LARGE


def test_a_full_disk_leaves_no_half_of_a_new_file(user):
    after(room_for(10), user, *INSTALL, status=1)
    assert not list(user.home.glob("*.claude.json*"))


def test_dying_with_half_the_bytes_written_leaves_the_old_file(user):
    path = given(user, "claude-code", LARGE)
    # Python ignores SIGXFSZ. Left to its default, it ends the process inside the write, with no cleaning up.
    fatal = "resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
    after(f"{fatal}; {room_for(len(LARGE) // 2)}", user, *INSTALL, status=-signal.SIGXFSZ)
    assert path.read_text() == LARGE
    assert all(path.with_name(name).stat().st_mode & 0o077 == 0 for name in beside(path))
    install(user, "claude-code")
    assert set(servers(path)) == {"notes", "Pickclip"}


KILL_AT_STEP = """
steps = iter(range({step}, -1, -1))
def hook(event, args):
    writes = event == "open" and args[1] and args[2] & (os.O_WRONLY | os.O_RDWR)
    if (writes or event in ("os.chmod", "os.rename", "os.rmdir")) and next(steps) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
"""


def test_a_kill_at_any_step_leaves_the_old_file_or_the_new_and_uninstall_still_works(user):
    path = given(user, "claude-code", PLAIN)
    install(user, "claude-code")
    installed, left = path.read_text(), set()
    for step in itertools.count():
        victim = User(user.home / str(step))
        path = given(victim, "claude-code", PLAIN)
        done = after(KILL_AT_STEP.format(step=step), victim, *INSTALL, status=None)
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL, done.stderr
        left.add(path.read_text())
        if (lock := victim.home / ".claude.json.lock").exists():
            os.utime(lock, (1, 1))  # rather than wait for it to grow stale
        if path.read_text() == installed:
            victim.setup(*UNINSTALL)
        assert path.read_text() == PLAIN
    assert left == {PLAIN, installed}


MEDDLE = """
path, turns = pathlib.Path({path!r}), list(range({times}))
def hook(event, args):
    if event == "os.utime" and pathlib.Path(args[0]).parent == path.parent and turns:
        values = json.loads(path.read_text())
        values["preferences"]["scale"] += 1
        path.write_text(json.dumps(values, indent=2))
        turns.pop()
sys.addaudithook(hook)
"""
"""Another program's save, each time that our new text lies ready beside the file."""


def test_saves_made_while_installing_and_uninstalling_all_survive(user):
    path = given(user, "claude-code", document(scale=0))
    meddle = MEDDLE.format(path=str(path), times=3)
    after(meddle, user, *INSTALL)
    assert "Pickclip" in servers(path)
    after(meddle, user, *UNINSTALL)
    assert path.read_text() == document(scale=6) and beside(path) == []


def test_a_program_that_never_stops_saving_is_left_to_it(user):
    path = given(user, "claude-code", document(scale=0))
    assert "keeps changing" in after(MEDDLE.format(path=str(path), times=1000), user, *INSTALL, status=1).stderr
    saves = json.loads(path.read_text())["preferences"]["scale"]
    assert saves > 1 and path.read_text() == document(scale=saves) and beside(path) == []


def test_a_file_that_appears_while_ours_is_being_created_is_kept(user):
    path = user.home / ".claude.json"
    appear = f"""
path = pathlib.Path({str(path)!r})
def hook(event, args):
    if event == "os.mkdir" and str(args[0]).endswith(".json.lock") and not path.exists():
        path.write_text({PLAIN!r})
sys.addaudithook(hook)
"""
    after(appear, user, *INSTALL)
    assert set(servers(path)) == {"notes", "Pickclip"}
    user.setup(*UNINSTALL)
    assert path.read_text() == PLAIN
