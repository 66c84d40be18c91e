import pytest

from pickclip_core import settings
from pickclip_core.access import keys, token
from pickclip_core.errors import PickclipError
from pickclip_core.history.credentials import holds_credential

FILLER = "aB3" * 40


@pytest.mark.parametrize(
    ("prefix", "rest"),  # in two parts, so that no scanner takes this file for a leak
    [
        ("-----BEGIN ", "OPENSSH PRIVATE KEY-----\nabc"),
        ("-----BEGIN ", "PRIVATE KEY-----"),
        ("-----BEGIN ", "PGP PRIVATE KEY BLOCK-----"),
        ("ghp_", FILLER[:36]),
        ("github_pat_", FILLER[:82]),
        ("sk-ant-", "api03-" + FILLER[:90]),
        ("sk-proj-", FILLER[:100]),
        ("sk_live_", FILLER[:24]),
        ("xoxb-", "1234567890-" + FILLER[:24]),
        ("AKIA", "ABCDEFGHIJKLMNOP"),
        ("---- BEGIN ", "SSH2 ENCRYPTED PRIVATE KEY ----"),
        ("xapp-", "1-A012345-" + FILLER[:40]),
        ("ya29.", FILLER),
        ("GOCSPX-", FILLER[:28]),
        ("AIza", FILLER[:35]),
        ("eyJ", f"{FILLER[:20]}.eyJ{FILLER[:30]}.{FILLER[:43]}"),
        (token.PREFIX, FILLER[:43]),
        (token.TEMPORARY_PREFIX, FILLER[:43]),
        (keys.PREFIX, FILLER[:43]),
        ("pk_access_", FILLER[:43]),
        ("pk_refresh_", f"{FILLER[:32]}.{FILLER[:43]}"),
    ],
    ids=lambda value: value[:8],
)
@pytest.mark.parametrize("around", ["{}", "{}\n", 'export MY_KEY="{}"', "Authorization: Bearer {} "])
def test_a_credential_is_found_wherever_it_stands(prefix, rest, around):
    assert holds_credential(around.format(prefix + rest))


@pytest.mark.parametrize("credential", ["-----BEGIN " + "PRIVATE KEY-----", "ghp_" + FILLER[:36]], ids=["key", "token"])
@pytest.mark.parametrize("before", [r'"CERTIFICATE-----\n', r"token\u003d", "Bearer%20", "\x1b[1;32m", "\x1b[0m"])
def test_a_credential_is_found_after_an_escape(before, credential):
    assert holds_credential(before + credential)


@pytest.mark.parametrize(
    "text",
    [
        "-----BEGIN PUBLIC KEY-----",
        "-----BEGIN CERTIFICATE-----",
        "tokens start with ghp_ or sk-",
        "task-" + FILLER[:40],
        "https://example.com/a/risk-proj-" + "word-" * 12,
        "sk-learn-is-a-library-for-machine-learning-in-python",
        "AKIAIOSFODNN7EXAMPLE",
        "pickclip_" + "a_long_name_" * 3 + "of_code",
        "pk_live_" + FILLER[:24],  # Stripe's publishable key
        "eyJ" * 100_000,
    ],
    ids=lambda value: value[:20],
)
def test_text_that_only_looks_like_one_is_not(text):
    assert not holds_credential(text)


@pytest.mark.parametrize(
    ("setting", "typed", "value"),
    [
        (settings.IGNORED_APPS, "Signal, My Bank ,", ["Signal", "My Bank"]),
        (settings.IGNORED_APPS, '["A, B"]', ["A, B"]),
        (settings.IGNORED_APPS, "", []),
        (settings.IGNORED_PATTERNS, r"[0-9]{4,6}", [r"[0-9]{4,6}"]),
        (settings.IGNORED_PATTERNS, "[123]", ["[123]"]),
        (settings.IGNORED_PATTERNS, r'["^\\d+$", "b"]', [r"^\d+$", "b"]),
        (settings.IGNORED_PATTERNS, "[]", []),
        (settings.HIDE_CREDENTIALS, "Off", False),
    ],
)
def test_privacy_settings_are_read_as_typed(home, setting, typed, value):
    settings.change(home, setting, typed)
    assert settings.Settings(home)[setting] == value


@pytest.mark.parametrize(
    ("setting", "typed"),
    [(settings.IGNORED_PATTERNS, "("), (settings.IGNORED_PATTERNS, r'["\d+"]'), (settings.IGNORED_APPS, '["A"')],
)
def test_a_mistyped_rule_is_refused(home, setting, typed):
    with pytest.raises(PickclipError, match="JSON list"):
        settings.change(home, setting, typed)
