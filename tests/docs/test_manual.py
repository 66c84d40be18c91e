import re

import click
import pytest

from tests.docs.references import DOCS, PAGES, PROGRAMS, expected, leaves
from tests.support.programs import REPOSITORY

README = REPOSITORY / "README.md"
MANUAL = [README, *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_is_true_to_the_code(page):
    assert (DOCS / page).read_text("utf-8") == expected(page), "run `python -m tests.docs.references`"


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_option_is_explained_and_shows_no_name_from_the_code(program):
    for words, command, context in leaves(PROGRAMS[program], []):
        for option in (each for each in command.params if isinstance(each, click.Option) and not each.hidden):
            usage, _ = option.get_help_record(context)
            assert option.help and "_" not in usage, (words, usage)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in MANUAL[1:] if f"(docs/{page.name})" not in README.read_text("utf-8")] == []


def unknown_words(program, line):
    command, words = PROGRAMS[program], re.sub(r"\"[^\"]*\"|'[^']*'", "TEXT", line).split()
    while isinstance(command, click.Group) and words and words[0].isalpha() and words[0].islower():
        if (command := command.get_command(click.Context(command), words[0])) is None:
            return words[:1]
        words = words[1:]
    options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)} | {"--help"}
    return [word for word in words if re.fullmatch(r"--[a-z-]+", word) and word not in options]


def test_every_command_that_the_manual_or_a_message_names_exists():
    sources = [path for folder in ("core", "installer", "bundle") for path in (REPOSITORY / folder).rglob("*.py")]
    named = {
        found
        for path in MANUAL + sources
        for found in re.findall(r"(?:^|`|^\$ )(pickclip(?:-setup)?) ([^`\n#|>]+)", path.read_text("utf-8"), re.M)
    }
    assert len(named) > 100
    assert {line: words for program, line in named if (words := unknown_words(program, line))} == {}
    assert unknown_words("pickclip", "run fix --pull") == ["--pull"]
