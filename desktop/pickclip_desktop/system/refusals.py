"""Why a hotkey is not bound or a clip not pasted, in the same words on each desktop."""

import time
from collections.abc import Callable

from pickclip_core.errors import PickclipError
from pickclip_core.settings.hotkeys import Hotkey
from pickclip_desktop.system import PASTE_YOURSELF

PATIENCE_SECONDS = 2.0
"""For a window to get the focus, and for the person to let go of the modifiers."""
_CHOOSE_OTHERS = "Choose other keys in the settings."


def taken(keys: Hotkey) -> PickclipError:
    return PickclipError(f"{keys} is taken by another program.", _CHOOSE_OTHERS)


def not_in_layout(keys: Hotkey) -> PickclipError:
    return PickclipError(f"{keys} cannot be pressed: this keyboard layout has no {keys.key} key.", _CHOOSE_OTHERS)


def wait_to_paste(has_focus: Callable[[], bool], is_key_held: Callable[[], bool]) -> None:
    """Paste keys must reach no other window, and a held modifier would change their meaning."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (is_held := is_key_held()) or not has_focus():
        if time.monotonic() > deadline:
            cause = "a modifier key was held down" if is_held else "your window did not get the focus back"
            raise PickclipError(f"Nothing was pasted, as {cause}.", PASTE_YOURSELF)
        time.sleep(0.005)
