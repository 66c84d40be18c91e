"""Run by Windows Python: makes a virtual environment with the working tree installed, as an editable install would."""

import shutil
import sys
import tomllib
import venv
from pathlib import Path

from distlib.scripts import ScriptMaker

repository, environment = Path(__file__).parents[2], Path(sys.argv[1])
project = tomllib.loads((repository / "pyproject.toml").read_text("utf-8"))
venv.create(environment, system_site_packages=True)
packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
(environment / "Lib/site-packages/pickclip.pth").write_text("\n".join(str((repository / p).parent) for p in packages))
shutil.copy(next(Path(sys.prefix, "Lib/site-packages").glob("*/monty.exe")), environment / "Scripts")
maker = ScriptMaker(None, str(environment / "Scripts"))
maker.executable = str(environment / "Scripts/python.exe")
maker.make_multiple([f"{name} = {target}" for name, target in project["project"]["scripts"].items()])
