"""One keyring call, as a process that `keyring_store` can kill: a JSON request on stdin, a JSON reply on stdout."""

import json
import sys

import keyring


def _call(verb: str, service: str, account: str, secret: str) -> str | None:
    """What the item holds afterwards."""
    if verb == "set":
        keyring.set_password(service, account, secret)
    held = keyring.get_password(service, account)
    if verb == "delete" and held is not None:
        keyring.delete_password(service, account)
        return None
    return held


if __name__ == "__main__":
    try:
        reply = {"secret": _call(**json.load(sys.stdin))}
    except Exception as error:  # each back end has errors of its own, and their text could quote the secret
        reply = {"error": type(error).__name__}
    json.dump(reply, sys.stdout)
