import re
import shlex

import pytest

WARNING = "may then list the tools twice"


def install(user, *args, **options):
    return user.setup("install", *args, "--config-only", **options).stderr


@pytest.mark.parametrize(("first", "second"), [("grok", "cursor"), ("cursor", "grok")])
def test_the_second_of_two_entries_that_one_client_reads_brings_a_warning(user, first, second):
    assert WARNING not in install(user, first)
    assert WARNING not in install(user, second, "--toolset", "vault")
    assert WARNING in install(user, second, "--dry-run")
    said = install(user, second)
    assert said.count(WARNING) == 1 and "Grok can also read Pickclip in Cursor" in said
    assert WARNING not in install(user, "zed")


def test_vs_code_reads_copilots_file(user):
    assert "VS Code can also read Pickclip in GitHub Copilot" in install(user, "vscode", "copilot")


@pytest.mark.parametrize(("name", "title"), [("vscode", "VS Code"), ("copilot", "GitHub Copilot")])
def test_a_projects_mcp_json_is_read_by_others_than_claude_code(user, name, title):
    (project := user.home / "project").mkdir()
    assert WARNING not in install(user, name, "claude-code", cwd=project)
    said = install(user, "claude-code", "--scope", "project", cwd=project)
    assert f"{title} can also read Pickclip in Claude Code" in said


def test_the_warning_stays_within_a_project_and_its_command_removes_that_entry_alone(user):
    here, there = user.home / "here", user.home / "there"
    for project in (here, there):
        project.mkdir()
    install(user, "grok", "--scope", "project", "--toolset", "clipboard", "--toolset", "vault", cwd=here)
    assert WARNING not in install(user, "cursor", "--scope", "project", cwd=there)
    [command] = re.findall("`pickclip-setup (uninstall .*)`", install(user, "cursor", "--scope", "project", cwd=here))
    user.setup(*shlex.split(command), cwd=here)
    assert re.findall(r"\[mcp_servers.(.*)]", (here / ".grok/config.toml").read_text()) == ["Pickclip-vault"]
