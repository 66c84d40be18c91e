"""A stand-in for launchctl or systemctl, by the name it is run under. It runs the job that the agent's file names.

It keeps its state beside itself. A file there named after a fault holds how many more times that fault occurs.
"""

import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

import psutil

HERE = Path(sys.argv[0]).parent


def fault(name):
    left = int((HERE / name).read_text()) if (HERE / name).exists() else 0
    if left:
        (HERE / name).write_text(str(left - 1))
    return left


def job():
    try:
        process = psutil.Process(int((HERE / "pid").read_text()))
        return process if "--supervised" in process.cmdline() else None
    except (FileNotFoundError, psutil.Error):
        return None


def stop():
    if process := job():
        process.terminate()
        while job():
            pass


def start(command):
    if not job():
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(command, env={"HOME": os.environ["HOME"]}, start_new_session=True, **quiet)
        (HERE / "pid").write_text(str(process.pid))


def launchctl(verb, *words):
    loaded, disabled = HERE / "loaded", HERE / "disabled"
    if fault("no-desktop"):
        return 125
    if verb == "print-disabled" and disabled.exists():
        print(f'disabled services = {{\n\t"{disabled.read_text()}" => disabled\n}}')
    elif verb == "enable":
        disabled.unlink(missing_ok=True)
    elif verb == "bootout":
        if not loaded.exists():
            return 3
        stop()
        loaded.unlink()
        (HERE / "label-held").write_text("2")
    elif verb == "bootstrap":  # leaves the job unspawned, as launchd sometimes does
        if loaded.exists() or disabled.exists() or fault("label-held"):
            print("Bootstrap failed: 5: Input/output error", file=sys.stderr)
            return 5
        loaded.write_bytes(Path(words[1]).read_bytes())
        (HERE / "just-started").write_text("1")
    elif verb == "kickstart":
        if not loaded.exists():
            return 113
        if fault("just-started"):
            return 37
        if "-k" in words:
            stop()
        start(plistlib.loads(loaded.read_bytes())["ProgramArguments"])
    return 0


def systemctl(_user, verb, name=""):
    unit = Path.home() / ".config/systemd/user" / name
    if verb == "is-active":
        return 3 if fault("no-desktop") else 0
    if verb == "enable":
        if fault("refuses"):
            print("Failed to enable unit: Access denied", file=sys.stderr)
            return 1
        link = unit.parent / "graphical-session.target.wants" / name
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(unit)
    if verb in ("stop", "restart"):
        if not unit.exists():
            return 5
        stop()
    if verb == "restart":
        line = unit.read_text().partition("ExecStart=")[2].partition("\n")[0]
        start(shlex.split(line.replace("%%", "%").replace("$$", "$")))
    return 0


if __name__ == "__main__":
    with (HERE / "calls").open("a") as calls:
        print(*sys.argv[1:], file=calls)
    sys.exit({"launchctl": launchctl, "systemctl": systemctl}[Path(sys.argv[0]).name](*sys.argv[1:]))
