"""`--server`: the bridge to a Pickclip on another machine."""

import threading
from http.server import ThreadingHTTPServer

import pytest

from tests.bundle.standin import Request, StandIn
from tests.support.bridge import Bridge
from tests.support.tls import certificate, serve_with
from tests.support.user import BRIDGE

KEY = "pk_live_test"


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls"), "IP:127.0.0.1")


@pytest.fixture
def far(user, pem):
    """An HTTPS server that the user's bridge trusts and has the key for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Request) as server:
        serve_with(server, pem)
        server.standin = standin = StandIn(user.data.layout)
        standin.token, standin.url = KEY, f"https://127.0.0.1:{server.server_port}"
        user.bare_env |= {"PICKCLIP_API_KEY": f"{KEY}\n", "SSL_CERT_FILE": str(pem)}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield standin
        server.shutdown()


def failure(user, url):
    with Bridge(user, [BRIDGE, "--server", url]) as bridge:
        return bridge.request("tools/call")["error"]["message"]


@pytest.mark.parametrize(
    ("suffix", "options", "path"),
    [("", [], "/mcp/library"), ("/", ["--toolset", "vault"], "/mcp/vault"), ("/mcp/", [], "/mcp")],
)
def test_a_call_goes_over_tls_with_the_key_and_needs_no_data_folder(user, far, suffix, options, path):
    with Bridge(user, [BRIDGE, "--server", far.url + suffix, *options]) as bridge:
        assert bridge.result("tools/list") == bridge.result("tools/list") == {}
    assert {(each.path, each.headers["Host"]) for each in far.requests} == {(path, far.url.removeprefix("https://"))}
    assert not user.data.root.exists()


def test_nothing_is_sent_to_an_untrusted_server_or_without_a_key(user, far):
    del user.bare_env["SSL_CERT_FILE"]
    assert "certificate verify failed" in failure(user, far.url)
    for wrong in ("", "pickclip_the-install-token", f"{KEY}\r\nX: y"):
        user.bare_env["PICKCLIP_API_KEY"] = wrong
        assert "PICKCLIP_API_KEY must hold a key" in failure(user, far.url)
    assert far.requests == []


def test_a_refusal_a_proxys_page_and_a_lost_write_are_reported_and_not_retried(user, far):
    far.answer = lambda request: request.respond(502, b"<h1>Bad gateway</h1>")
    assert "HTTP 502 with no MCP reply. Check that Pickclip and its tunnel" in failure(user, far.url)
    far.answer = lambda request: None
    assert "may or may not have taken effect" in failure(user, far.url)
    far.token = "pk_live_another"
    assert "Wrong token" in failure(user, far.url)
    assert len(far.requests) == 3


@pytest.mark.parametrize(
    ("url", "cause"),
    [("http://name.test", "in the clear"), ("name.test", "https://"), ("https://me:key@name.test", "a user")],
)
def test_an_unsafe_address_is_wrong_usage(user, url, cause):
    assert cause in user.run(BRIDGE, "--server", url, status=2).stderr
