"""Standard streams that are closed, full or abandoned."""

import os
import subprocess
import sys

import pytest

from tests.support.user import SCRIPTS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a POSIX shell and /dev/full")


def shell(user, line, status):
    return user.run("sh", "-c", f'PATH="$0:$PATH"; {line}', SCRIPTS, status=status)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("pickclip copy <&-", 1, "nothing to copy"),
        ("pickclip clear <&-", 1, "--yes"),
        ("pickclip import - <&-", 1, "not a Pickclip export"),
        ("pickclip actions create up uppercase --json >&- && pickclip actions list >&- && pickclip history", 0, "No"),
    ],
)
def test_a_closed_stream_is_an_empty_one(user, line, status, message):
    assert message in shell(user, line, status).stderr


@pytest.mark.parametrize("command", ["export -", "actions list"])
def test_output_onto_a_full_disk_is_one_error_and_no_success(user, command):
    said = shell(user, f"pickclip {command} >/dev/full", 1).stderr
    assert said == "Error: No space left on device.\nFree some space on that disk, and try again.\n"


def test_a_letter_that_the_locale_lacks_is_spelled_out(user):
    user.env["PYTHONIOENCODING"] = "latin-1"
    said = user.setup("install", "cursor", "--config-only", "--file", "家.json").stdout
    assert "\\u5bb6.json" in said


def test_a_reader_that_leaves_does_not_stop_a_plan_halfway(user):
    reading, writing = os.pipe()
    os.close(reading)
    command = [SCRIPTS / "pickclip-setup", "install", "cursor", "codex", "--config-only"]
    with open(writing, "wb") as pipe:
        subprocess.run(command, env=user.env, stdout=pipe, stderr=pipe, check=True)
    assert [each["state"] for each in user.status()["clients"]] == ["installed", "installed"]
