"""Running a scenario with no network but loopback, for outside programs that would otherwise call home."""

import contextlib
import os
import subprocess

from tests.support.programs import missing, need
from tests.support.user import User


class OfflineUser(User):
    """Every command runs in one network namespace, and so does any daemon that a command starts."""

    def __init__(self, home, enter):
        super().__init__(home)
        self.enter = enter
        """The words to put before a command that is started without `run`."""

    def run(self, program, *args, **options):
        return super().run(*self.enter, program, *args, **options)


@contextlib.contextmanager
def offline_user(home):
    unshare, nsenter, ip = need("unshare"), need("nsenter"), need("ip")
    is_root = os.geteuid() == 0
    # `cat` keeps the namespace alive until its input is closed.
    script = '"$0" link set lo up && echo ready && exec cat'
    command = [unshare, "--net", *([] if is_root else ["--map-root-user"]), "/bin/sh", "-c", script, ip]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        if holder.stdout.readline() != "ready\n":
            missing("Support for network namespaces")
        namespaces = ["--net"] if is_root else ["--net", "--user", "--preserve-credentials"]
        person = OfflineUser(home, [nsenter, f"--target={holder.pid}", *namespaces])
        try:
            yield person
        finally:
            person.leave()
