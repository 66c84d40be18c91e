"""Reading the small JSON files that the other commands write."""

import json

from pickclip_bridge.errors import Unavailable

FORMAT = 1


def read_document(path: str) -> dict[str, object]:
    """The fields of one of our versioned files; none if it is missing."""
    try:
        with open(path, "rb") as file:
            fields = json.load(file)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise Unavailable(f"{path} cannot be read: {error.strerror}. Run `pickclip-setup doctor`.") from error
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or type(fields.get("format")) is not int:
        raise Unavailable(f"{path} is damaged. Run `pickclip-setup doctor`.")
    if fields["format"] > FORMAT:
        raise Unavailable(
            f"{path} was written by a newer Pickclip than this bridge. "
            "Run `pickclip-setup install`, then restart this AI tool."
        )
    return fields
