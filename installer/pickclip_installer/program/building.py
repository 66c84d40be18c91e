"""Building an environment that holds Pickclip, with uv or else with venv and pip."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pickclip_core.errors import PickclipError
from pickclip_installer.machine import Machine
from pickclip_installer.program import extras, sources
from pickclip_installer.program.place import program_in

_FULL = 20_000_000
"""With fewer free bytes than this, a failure is put down to the disk."""


def build(folder: Path, source: str, wanted: Sequence[str], machine: Machine) -> None:
    """The tools' own progress and errors go to stderr."""
    python = str(program_in(folder, "python"))
    quiet = [] if sys.stderr.isatty() else ["--quiet"]
    if uv := extras.find_uv(machine):
        make = [uv, "venv", "--quiet", "--no-project", "--python", sys.executable, str(folder)]
        fill = [uv, "pip", "install", "--compile-bytecode", "--reinstall-package", "pickclip", "--python", python]
    else:
        make = [sys.executable, "-P", "-m", "venv", str(folder)]
        fill = [python, "-P", "-m", "pip", "install", "--disable-pip-version-check"]
    for command in (make, [*fill, *quiet, sources.requirement(source, wanted)]):
        if not subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, cwd=folder).returncode:
            continue
        if shutil.disk_usage(folder).free < _FULL:
            raise PickclipError(f"The disk that holds {folder.parent} is full.", "Free some space, and try again.")
        raise PickclipError(
            f"Pickclip could not be installed from {sources.shown(source)}, and nothing was changed.",
            "The lines above say why. Check that the source and the package index can be reached.",
        )
