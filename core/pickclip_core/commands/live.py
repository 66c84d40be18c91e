"""The live clipboard, as commands reach it: through the daemon."""

from pickclip_core import control, lifecycle
from pickclip_core.clipboard.backend import Content
from pickclip_core.home import Home
from pickclip_core.terminal import say


def need_daemon(home: Home) -> None:
    if control.status(home):
        return
    if lifecycle.is_stopped(home):
        raise control.NotRunningError
    lifecycle.start(home)
    say("Started the Pickclip daemon, which records what you copy until `pickclip-setup agent stop`.")


def read(home: Home) -> Content:
    need_daemon(home)
    return control.decode_content(control.call(home, "read"))


def write(home: Home, content: Content, source_app: str | None = None, *, concealed: bool = False) -> None:
    need_daemon(home)
    fields = {"content": control.encode_content(content), "sourceApp": source_app, "concealed": concealed}
    control.call(home, "write", fields)
