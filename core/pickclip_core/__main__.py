"""`python -m pickclip_core`, which is how bridges and login agents start the daemon."""

from pickclip_core.commands import main

main(prog_name="pickclip")
