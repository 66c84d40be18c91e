"""A person with remote access on, and an OAuth client that takes each step by hand."""

import base64
import hashlib
import json
import re
import secrets
import socket
from urllib.parse import parse_qsl, urlsplit

import httpx2

from pickclip_core.access.oauth import requests
from tests.support.served import JSON_HEADERS, LIST_TOOLS

OAUTH = "/api/auth/oauth2"
CALLBACK = "https://client.test/callback"
"""Never visited: no redirect is followed."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def expose(user, *options, url=None):
    """Gives the second listener's address, which is the public one too unless `url` names another."""
    port = free_port()
    user.setup("settings", "set", "remote.port", port)
    user.setup("enable")
    user.setup("remote", "enable", url or f"http://127.0.0.1:{port}", *options)
    return f"http://127.0.0.1:{port}"


def grants(user):
    return json.loads(user.setup("keys", "list", "--json").stdout)["grants"]


def short_code(page):
    return re.search(r"\b[A-Z]{4}-[A-Z]{4}\b", page)[0]


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Visitor:
    def __init__(self, user, url, *, public=None):
        self.user = user
        self.url = url
        self.resource = f"{public or url}/mcp"
        self.verifier = secrets.token_urlsafe(40)
        self.client_id = None
        self.http = httpx2.Client(base_url=url, trust_env=False, timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()

    def register(self, **metadata):
        usual = {"client_name": "Test client", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
        reply = self.http.post(f"{OAUTH}/register", json=usual | metadata)
        self.client_id = reply.json().get("client_id")
        return reply

    def authorize(self, **changed):
        """None leaves a parameter out."""
        digest = hashlib.sha256(self.verifier.encode()).digest()
        usual = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": CALLBACK,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": self.resource,
            "state": "a b&c",
        }
        return self.http.get(f"{OAUTH}/authorize", params=_given(usual | changed))

    def ask(self, **changed):
        """The consent page's address and code."""
        page = self.authorize(**changed).headers["location"]
        return page, short_code(self.http.get(page).text)

    def code(self, **changed):
        page, shown = self.ask(**changed)
        requests.answer(self.user.data, requests.waiting(self.user.data, shown), "approved")
        return query_of(self.http.get(page).headers["location"])["code"]

    def exchange(self, code, *, auth=None, **changed):
        usual = {"code": code, "code_verifier": self.verifier, "redirect_uri": CALLBACK}
        return self._token({"grant_type": "authorization_code", **usual, **changed}, auth)

    def refresh(self, tokens, **changed):
        return self._token({"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"], **changed})

    def sign_in(self, **changed):
        return self.exchange(self.code(**changed)).raise_for_status().json()

    def post(self, secret, message=LIST_TOOLS, *, path="/mcp", **headers):
        bearer = {"Authorization": f"Bearer {secret}"} if secret else {}
        return self.http.post(path, json=message, headers=JSON_HEADERS | bearer | headers)

    def tools(self, secret, **options):
        return {tool["name"] for tool in self.post(secret, **options).raise_for_status().json()["result"]["tools"]}

    def grants(self):
        return grants(self.user)

    def _token(self, form, auth=None):
        usual = {"client_id": self.client_id, "resource": self.resource}
        return self.http.post(f"{OAUTH}/token", data=_given(usual | form), auth=auth)


def _given(values):
    return {name: value for name, value in values.items() if value is not None}
