"""Cursors while the library changes, and the size of results at the largest values."""

import pytest

from pickclip_core.library.model import Entry, Highlight, Item, ItemList, new_id
from pickclip_core.server.toolsets.budget import as_text, wire_size
from tests.support.librarian import emptied, served_library

BUDGET = 32_000 + 500
"""Rows, and the keys and cursor around them."""


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    yield from served_library(tmp_path_factory)


@pytest.fixture
def agent(connected):
    return emptied(connected)


def largest(agent, count):
    """Items in one list, with every field as long as a tool can make it."""
    with agent.as_person() as library:
        tags = [library.tags.ensure(f"{number:040}", "ai")[0] for number in range(120)]
        holder = library.lists.put(ItemList(new_id(), "n" * 120, "p" * 500, "ai"))
        ids = [new_id() for _ in range(count)]
        for item_id in ids:
            url = f"https://example.com/{item_id}".ljust(4096, "u")
            fields = {"note": "n" * 10_000, "excerpt": "e" * 280, "due_at": 1e9, "site_name": "s" * 253}
            library.tags.attach(library.items.put(Item(item_id, "link", "語" * 500, url, **fields)), tags, "ai")
            library.lists.put_entry(holder, Entry(item_id, "n" * 2000, "ai"))
    return ids, holder.id


def gathered(pages, key):
    pages = list(pages)
    assert len(pages) > 1
    assert max(len(as_text(page)) for page in pages) < BUDGET
    return [row for page in pages for row in page[key]]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("list_items", {}), ("list_items", {"sort": "untouched"}), ("search_items", {"query": "note"})],
)
@pytest.mark.parametrize("patch", [{"status": "archived"}, {"note": "Seen"}])
def test_changing_each_page_skips_and_repeats_nothing(agent, tool, arguments, patch):
    saved, seen = [agent.save(f"Note {number}") for number in range(7)], []
    for page in agent.pages(tool, limit=2, **arguments):
        seen += (ids := [card["id"] for card in page["items"]])
        assert len(seen) <= len(saved)
        agent.update(*ids, **patch)
        agent.save("Note that came later")

    assert sorted(seen) == sorted(saved)


def test_a_list_is_paged_while_it_shrinks_but_not_across_a_reordering(agent):
    ids, holder = largest(agent, 9)
    cursor = agent.json("get_list", id=holder)["nextCursor"]
    agent.json("update_list", id=holder, order=ids[::-1])
    assert agent.code("get_list", id=holder, cursor=cursor) == "conflict"

    seen = []
    for page in agent.pages("get_list", id=holder):
        seen += [entry["id"] for entry in page["entries"]]
        agent.json("update_list", id=holder, remove=seen[-1:])

    assert seen == ids[::-1]


def test_tags_and_lists_come_in_pages(agent):
    names = [f"m{number:039}" for number in range(700)]
    with agent.as_person() as library:
        for name in names:
            library.tags.ensure(name, "user")
        lists = [library.lists.put(ItemList(new_id(), "n" * 120, "p" * 500, "ai")).id for _ in range(90)]

    first = agent.json("list_tags")
    agent.tag("a new first")
    assert [tag["name"] for tag in gathered([first, *agent.pages("list_tags", first["nextCursor"])], "tags")] == names
    assert [row["id"] for row in gathered(agent.pages("list_lists"), "lists")] == lists
    pages = [agent.result("resources/list")]
    while cursor := pages[-1].get("nextCursor"):
        pages.append(agent.result("resources/list", {"cursor": cursor}))
    assert [row["uri"] for row in gathered(pages, "resources")] == [f"list://{each}" for each in lists]
    assert agent.request("resources/list", {"cursor": "x"})["error"]["code"] == -32602
    unknown = [f"m{number}".ljust(100, "z") for number in range(100)]
    patch = {"addTagIds": unknown[:50], "removeTagIds": unknown[50:]}
    assert len(agent.error("batch_update", itemIds=lists[:1], patch=patch)) < BUDGET


def test_the_largest_items_stay_within_the_budget(agent):
    ids, holder = largest(agent, 25)
    for item_id in ids:
        agent.backdate(item_id, touched_at=25)

    assert [row["id"] for row in gathered(agent.pages("list_items"), "items")] == ids[::-1]
    assert [row["id"] for row in gathered(agent.pages("search_items", query="語", limit=25), "items")] == ids[::-1]
    assert [row["id"] for row in gathered(agent.pages("get_list", id=holder), "entries")] == ids
    assert (agent.item(ids[0])["tagsNotListed"], len(as_text(agent.item(ids[0]))) < BUDGET) == (20, True)
    digest = agent.json("get_digest", limit=25)
    assert (digest["truncated"], len(as_text(digest)) < BUDGET) == (True, True)
    markdown = agent.read(f"list://{holder}")
    assert (len(markdown) < 80_100, markdown.endswith("get_list gives all of it.)\n")) == (True, True)
    assert len(agent.error("update_list", id=holder, order=[f"{number:040}" for number in range(1000)])) < BUDGET


def test_a_text_full_of_links_is_all_saved_and_partly_listed(agent):
    links = [f"https://{'u:p@' * (number % 2)}example.com/{number:0170}" for number in range(500)]

    result = agent.json("save_item", text=" ".join(links))

    assert len(as_text(result)) < BUDGET
    assert (
        len(result["saved"]) + result["savedNotListed"] == 250 == agent.json("search_items", query="example")["total"]
    )
    assert len(result["rejected"]) + result["rejectedNotListed"] == 250


def test_highlights_and_lists_go_on_after_the_first_page(agent):
    (item_id,), holder = largest(agent, 1)
    quotes = [f"{number:02000}" for number in range(40)]
    with agent.as_person() as library:
        for quote in quotes:
            library.items.highlight(library.items.get(item_id), Highlight(quote, None))

    pages = list(agent.pages("get_item", id=item_id))

    assert [each["quote"] for each in gathered(pages, "highlights")] == quotes
    assert [each["listId"] for each in gathered(pages, "lists")] == [holder]


@pytest.mark.parametrize("unit", ["A line of text.\n", "😀", "\x01x"])
def test_kept_text_comes_whole_in_pages(agent, unit):
    text = (unit * 100_000)[:100_000]
    note = agent.save(text)

    first = agent.json("get_item", id=note)
    parts = [page["text"] for page in (first, *agent.pages("get_item", first["textCursor"], id=note))]

    assert "".join(parts) == text
    assert all(len(as_text(part)) <= 80_002 for part in parts)
    assert parts[0].endswith("\n") == ("\n" in unit)
    assert len(agent.read(f"item://{note}")) < 80_100
    assert agent.code("get_item", id=agent.save("Other"), cursor=first["textCursor"]) == "bad_request"


def test_a_lower_result_limit_makes_smaller_pages(agent):
    note = agent.save("😀" * 100_000)
    agent.user.setup("settings", "set", "mcp.max_result_bytes", "20000")
    try:
        assert wire_size(agent.json("get_item", id=note)) < 20_000
    finally:
        agent.user.setup("settings", "set", "mcp.max_result_bytes", "900000")
