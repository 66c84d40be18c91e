import json

import pytest

ORIGINAL = b'{\r\n\t"mcpServers": {"other": {"command": "x"}}\r\n}'


@pytest.fixture
def config(user):
    path = user.home / ".cursor/mcp.json"
    path.parent.mkdir()
    path.write_bytes(ORIGINAL)
    user.setup("install", "cursor", "--config-only")
    return path


def test_restore_asks_rolls_the_whole_file_back_and_can_be_undone(user, config):
    config.write_text("{ broken")
    assert "--yes" in user.setup("restore", "cursor", status=None).stderr
    assert "Would roll all of" in user.setup("restore", "cursor", "--dry-run").stdout
    assert config.read_text() == "{ broken"

    user.setup("restore", "cursor", "--yes")
    assert config.read_bytes() == ORIGINAL
    assert [each["state"] for each in user.status()["clients"]] == ["not installed"]

    user.setup("restore", "cursor", "--yes")
    assert config.read_text() == "{ broken"


def test_a_listed_backup_is_chosen_by_its_id(user, config):
    installed = config.read_bytes()
    user.setup("install", "cursor", "--config-only", "--read-only")
    listed = json.loads(user.setup("restore", "cursor", "--list", "--json").stdout)["backups"]
    assert [(each["id"], each["bytes"]) for each in listed] == [(2, len(installed)), (1, len(ORIGINAL))]

    config.unlink()
    user.setup("restore", "cursor", "--backup", "1", "--yes")
    assert config.read_bytes() == ORIGINAL
    assert "no backup 9" in user.setup("restore", "cursor", "--backup", "9", "--yes", status=1).stderr


def test_a_file_made_for_two_entries_goes_with_the_last(user):
    for command in ("install", "uninstall"):
        for scope in ("user", "local"):
            user.setup(command, "claude-code", "--scope", scope, *(["--config-only"] if command == "install" else []))
    assert not (user.home / ".claude.json").exists()


def test_a_damaged_receipt_does_not_keep_other_entries_in(user, config):
    (user.data.private / "receipts/0-0.json").write_text("{")
    assert "0-0.json" in user.setup("uninstall", "--all").stderr
    assert config.read_bytes() == ORIGINAL
