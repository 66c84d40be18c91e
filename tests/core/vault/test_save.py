import json

import pytest

from pickclip_core.errors import PickclipError
from pickclip_core.vault import curl

BODY = '{"a":"it\'s 100%!\\n"}'
COPIED = {
    "chrome": r"""curl 'https://a.test/?x\[\]=1&y=2' \
  -H 'content-type: application/json' \
  -b 'id=1' \
  --data-raw $'{"a":"it\'s 100%\u0021\\n"}'""",
    "chrome for cmd": r"""curl ^"https://a.test/?x^\[^\]=1^&y=2^" ^
  -H ^"content-type: application/json^" ^
  -b ^"id=1^" ^
  --data-raw ^"^{^\^"a^\^":^\^"it's 100^%^!^\^\n^\^"^}^" """.replace("\n", "\r\n"),
    "firefox": r"""curl 'https://a.test/?x[]=1&y=2' --globoff --compressed -X POST -H 'content-type: application/json' \
  -H 'Cookie: id=1' --data-raw $'{"a":"it\'s 100%\041\\n"}'""",
    "safari": r"""curl 'https://a.test/?x\[\]=1&y=2' \
-X 'POST' \
-H 'content-type: application/json' \
-H 'Cookie: id=1' \
--data-binary $'{"a":"it\'s 100%!\\n"}'""",
}


@pytest.mark.parametrize("browser", COPIED)
def test_a_browsers_command_becomes_the_request(browser):
    request, notes = curl.parse(COPIED[browser])
    assert (request.method, request.url, notes) == ("POST", "https://a.test/?x[]=1&y=2", [])
    assert (request.body_type, request.body) == ("json", BODY)
    assert {each.key: each.value for each in request.headers} == {"content-type": "application/json", "Cookie": "id=1"}


def test_a_typed_command():
    request, notes = curl.parse('$ curl -kLXPUT a.test -u "me:$PASS" -d a=1 --data-urlencode "b=x y"\n')
    assert (request.method, request.url, request.body) == ("PUT", "http://a.test", "a=1&b=x+y")
    assert (request.auth.password, notes) == ("{{PASS}}", ["--insecure is not kept."])
    assert curl.parse("curl -G a.test?a=1 -d b=2")[0].url == "http://a.test?a=1&b=2"


@pytest.mark.parametrize(
    ("rest", "why"),
    [
        ("-F a=b", "--form"),
        ("--cert c.pem", "--cert"),
        ("-d @body.json", "names a file"),
        ("-H", "lacks its value"),
        ("-H 'a", "quotation"),
        ("| jq", "more than one"),
        ('-d "$(date)"', "more than one"),
        ("b.test", "one URL"),
        (r"-d $'\xff'", "UTF-8"),
    ],
)
def test_what_cannot_be_kept_is_an_error(rest, why):
    with pytest.raises(PickclipError, match=why):
        curl.parse(f"curl a.test {rest}")


def test_save_picks_the_type_and_a_free_name(user):
    def saved(text, *args):
        item = json.loads(user.pickclip("vault", "save", "--json", *args, input=text).stdout)
        return item["type"], item["name"]

    assert saved("curl is a tool\nmore", "--tag", "a") == ("note", "curl is a tool")
    assert saved("curl is a tool") == ("note", "curl is a tool 1")
    assert saved("x = 1", "One", "--language", "python", "--folder", "A/B") == ("snippet", "One")
    assert user.pickclip("vault", "show", "A/B/One").stdout == "x = 1"
    assert saved("curl 'https://a.test/users?a=1'") == ("http_request", "GET a.test users")
    assert "AI tools can read" in user.pickclip("vault", "save", input=COPIED["chrome"]).stderr
    assert "--type snippet" in user.pickclip("vault", "save", input="curl -F a=b a.test", status=1).stderr
