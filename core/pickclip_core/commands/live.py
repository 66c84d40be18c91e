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


def current_id(home: Home) -> str:
    need_daemon(home)
    return str(control.call(home, "current")["id"])


def read(home: Home) -> tuple[Content, bool]:
    """What is on the clipboard, and whether it is kept from AI tools."""
    need_daemon(home)
    fields = control.call(home, "read")
    return control.decode_content(fields), fields["isSecret"]


def write(
    home: Home,
    content: Content,
    source_app: str | None = None,
    *,
    concealed: bool = False,
    replacing: str | None = None,
) -> bool:
    """With `replacing`, only while that is still the `current_id`. Gives whether it was written."""
    need_daemon(home)
    fields = {"content": control.encode_content(content), "sourceApp": source_app, "concealed": concealed}
    return bool(control.call(home, "write", {**fields, "replacing": replacing})["written"])
