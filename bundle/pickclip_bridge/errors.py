"""The bridge's one error."""


class Unavailable(Exception):
    """The daemon cannot serve. The message names the cause and the next step."""
