import dataclasses
import re
import sys

import click

from pickclip_core.access import keyring_store
from pickclip_core.commands.input import read_secret, text_argument
from pickclip_core.commands.terminal import confirm, json_option, print_json, print_table, say, yes_option
from pickclip_core.errors import PickclipError
from pickclip_core.storage.home import Home
from pickclip_core.vault import names
from pickclip_core.vault.environments import Environment
from pickclip_core.vault.sending import hosts
from pickclip_core.vault.sending.building import VARIABLE, VARIABLE_NAME
from pickclip_core.vault.sending.redaction import LONGEST, SHORTEST
from pickclip_core.vault.store import Vault, open_vault

_WINDOWS_BYTES = 2560
"""CRED_MAX_CREDENTIAL_BLOB_SIZE. `keyring` stores UTF-16."""


def _variable(text: str) -> str:
    if not re.fullmatch(VARIABLE_NAME, name := text_argument(text)):
        raise click.BadParameter("use up to 128 letters, digits and _ . - $")
    return name


_environment_argument = click.argument("title", metavar="ENVIRONMENT", type=text_argument)
name_argument = click.argument("name", type=_variable)


@click.group("env")
def command() -> None:
    """Environments: the {{variables}} and secrets of saved requests."""


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the environments, with their variables and their secrets' hosts."""
    with open_vault(Home.find()) as vault:
        found = vault.environments.all()
    if as_json:
        fields = ("id", "name", "variables", "secrets")
        items = [{**{name: getattr(each, name) for name in fields}, "isActive": each.is_active} for each in found]
        print_json({"count": len(items), "items": items})
    elif found:
        rows = []
        for each in found:
            secrets = {name: f"(secret, for {', '.join(to) or 'no host yet'})" for name, to in each.secrets.items()}
            title = f"{each.name} (active)" if each.is_active else each.name
            rows += [(title, *pair) for pair in (each.variables | secrets or {"": ""}).items()]
        print_table(("Environment", "Name", "Value"), rows)
    else:
        say("No environments.")


@command.command()
@click.argument("title", metavar="[ENVIRONMENT]", required=False, type=text_argument)
@click.option("--none", is_flag=True, help="Use none.")
def use(title: str | None, none: bool) -> None:
    """Make an environment the active one."""
    if none == (title is not None):
        raise click.UsageError("Give either ENVIRONMENT or --none.")
    with open_vault(Home.find(), write=True) as vault:
        if found := vault.environments.active() if title is None else existing(vault, title):
            vault.environments.put(dataclasses.replace(found, is_active=not none))
    say("No environment is active." if none else f"{title!r} is active.")


@command.command("set")
@_environment_argument
@name_argument
@click.argument("value", type=text_argument)
def set_(title: str, name: str, value: str) -> None:
    """Set a variable, which AI tools can see. The environment is made if need be."""
    if VARIABLE.search(value):
        raise PickclipError("A variable cannot hold another.", "Write both in the request.")
    with open_vault(Home.find(), write=True) as vault:
        found = _existing_or_new(vault, title)
        if name in found.secrets:
            raise PickclipError(f"{name} is a secret.", "Change it with `env secret`, or `env unset` it first.")
        vault.environments.put(dataclasses.replace(found, variables={**found.variables, name: value}))
    say(f"Set {name} in {_described(found)}.")


@command.command()
@_environment_argument
@name_argument
@click.option("--host", "given", multiple=True, required=True, type=text_argument, help="It may go here. Repeatable.")
def secret(title: str, name: str, given: tuple[str, ...]) -> None:
    """Keep a secret in the keyring. Its value is asked for, or piped in."""
    home, allowed = Home.find(), tuple(dict.fromkeys(map(hosts.checked, given)))
    value = read_secret(f"Value of {name}", 4 * LONGEST).strip()
    if not SHORTEST <= len(value) <= LONGEST:
        raise PickclipError(f"A secret has {SHORTEST} to {LONGEST:,} characters.")
    if sys.platform == "win32" and len(value.encode("utf-16-le")) > _WINDOWS_BYTES:
        raise PickclipError(
            f"Windows' Credential Manager holds at most {_WINDOWS_BYTES // 2:,} characters in a secret.",
            "Keep it as several secrets, and write them side by side: {{first}}{{second}}.",
        )
    with open_vault(home, write=True) as vault:
        found = _existing_or_new(vault, title)
    # The keyring can take seconds, so the vault is not held meanwhile.
    keyring_store.set(home, found.keyring_item(name), value)
    with open_vault(home, write=True) as vault:
        if (current := vault.environments.named(found.name) or found).id != found.id:
            keyring_store.delete(home, found.keyring_item(name))
            raise PickclipError(f"{title!r} was changed meanwhile.", "Try again.")
        secrets = {**current.secrets, name: allowed}
        vault.environments.put(dataclasses.replace(_without(current, name), secrets=secrets))
    say(f"Set the secret {name} in {_described(current)}, for {', '.join(allowed)}.")


@command.command()
@_environment_argument
@click.argument("name", type=text_argument)
def unset(title: str, name: str) -> None:
    """Remove a variable or a secret."""
    home = Home.find()
    with open_vault(home) as vault:
        found = existing(vault, title)
    if name in found.secrets:
        _forget(home, found, name)
    elif name not in found.variables:
        raise PickclipError(f"{found.name!r} has no {name}.")
    with open_vault(home, write=True) as vault:
        vault.environments.put(_without(existing(vault, title), name))
    say(f"Removed {name} from {found.name!r}.")


@command.command()
@_environment_argument
@yes_option
def delete(title: str, yes: bool) -> None:
    """Delete an environment, with its secrets."""
    home = Home.find()
    with open_vault(home) as vault:
        found = existing(vault, title)
    confirm(f"Delete {found.name!r}, with its variables and secrets?", yes=yes)
    for name in found.secrets:
        _forget(home, found, name)
    with open_vault(home, write=True) as vault:
        vault.environments.delete(found)
    say(f"Deleted {found.name!r}.")


def existing(vault: Vault, title: str) -> Environment:
    if (found := vault.environments.named(title.strip())) is None:
        raise PickclipError(f"There is no environment {title!r}.", "`pickclip vault env list` shows them.")
    return found


def _existing_or_new(vault: Vault, title: str) -> Environment:
    """The very first is active at once."""
    known = vault.environments
    return known.named(title.strip()) or Environment(known.new_id(), names.checked(title), is_active=not known.all())


def _without(environment: Environment, name: str) -> Environment:
    variables = {key: value for key, value in environment.variables.items() if key != name}
    secrets = {key: value for key, value in environment.secrets.items() if key != name}
    return dataclasses.replace(environment, variables=variables, secrets=secrets)


def _forget(home: Home, environment: Environment, name: str) -> None:
    if environment.secrets[name]:  # one with no hosts was imported, and never had a value
        keyring_store.delete(home, environment.keyring_item(name))


def _described(environment: Environment) -> str:
    return repr(environment.name) + ("" if environment.is_active else ", which is not active")
