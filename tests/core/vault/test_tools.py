"""The tools that keep and find items, through the real bridge."""

import dataclasses
import json
from unittest.mock import ANY

import pytest

from pickclip_core.vault.model import MAX_CONTENT_BYTES, Fragment, Item, Note, Snippet
from pickclip_core.vault.store import open_vault
from tests.support.vault import emptied, served_vault

TIMES = {"createdAt": ANY, "updatedAt": ANY}
URL = "https://example.com/users"


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    yield from served_vault(tmp_path_factory)


@pytest.fixture
def agent(connected):
    return emptied(connected)


def test_a_snippet_is_saved_in_a_folder_with_tags_then_found_and_read(agent):
    utils = {"id": 1, "name": "Utils"}
    assert agent.json("create_folder", space="code", name=" Utils ") == {"space": "code", **utils, "parentId": None}
    agent.json("create_snippet", name="Other", content="", tags=["TypeScript"])
    tags = [{"id": 1, "name": "TypeScript"}, {"id": 2, "name": "retry"}]
    named = {"type": "snippet", "id": 2, "name": "Retry helper", "tags": tags}

    given = {"content": "// Café\r\n\0", "language": "typescript", "tags": ["typescript", "retry", "RETRY"]}
    saved = agent.json("create_snippet", name="Retry helper", folderId=1, **given)

    assert saved == {**named, "folderId": 1, "createdTags": ["retry"], "contentRevision": ANY}
    listed = {**named, **TIMES, "folder": utils, "languages": ["typescript"], "pendingCloudDownload": False}
    for query in ("retry HELPER", " cafe "):
        assert agent.json("search", query=query) == {"items": [listed], "hasMore": False, "nextOffset": None}
    fragment = {"id": 2, "label": "Retry helper", "language": "typescript", "value": given["content"]}
    rest = {"description": None, "isFavorites": 0, "isDeleted": 0, "contentRevision": saved["contentRevision"]}
    assert agent.item("snippet", 2) == {**named, **TIMES, **rest, "folder": utils, "contents": [fragment]}
    assert agent.item("snippet", 1)["contents"][0]["language"] == "plain_text"
    assert agent.json("list_structure", space="code") == {"folders": [{**utils, "parentId": None}], "tags": tags}
    assert agent.json("list_structure", space="notes") == {"folders": [], "tags": []}


def test_tagged_notes_move_to_a_new_folder_and_each_gets_its_result(agent):
    archive = agent.folder("Archive")
    agent.note("Plan", folderId=archive)
    agent.note("plan", tags=["old"])
    agent.note("Servers", tags=["Old"])
    old = agent.ids("list_items", space="notes", tag="OLD")

    moved = agent.json("move_items", space="notes", ids=[*old, 2, 9], folderId=archive)

    results = [{"id": 2, "ok": True, "name": "plan 1"}, {"id": 3, "ok": True, "name": "Servers"}]
    missing = {"id": 9, "ok": False, "error": "NOT_FOUND"}
    assert moved == {"space": "notes", "folderId": archive, "results": [*results, missing]}
    agent.json("move_items", space="notes", ids=[3], folderId=None)
    assert agent.ids("list_items", space="notes", folderId=archive) == [1, 2]
    assert agent.ids("list_items", space="notes", folderId="inbox") == [3]
    assert agent.ids("list_items", space="notes", tag="unknown") == []


def test_a_note_is_moved_retagged_and_extended_at_once(agent):
    agent.note("Deploy checklist", "1. Build", tags=["draft"])
    stale = agent.revision("note", 1)

    saved = agent.update("note", 1, folderId=agent.folder("Ops"), tags=["release"], content="1. Build\n2. Roll back")

    assert (saved["folderId"], saved["tags"], saved["createdTags"]) == (1, [{"id": 2, "name": "release"}], ["release"])
    assert agent.code("update_note", id=1, expectedRevision=stale, patch={"content": ""}) == "CONFLICT"
    assert agent.code("trash_item", type="note", id=1, expectedRevision=stale) == "CONFLICT"
    note = agent.item("note", 1)
    assert (note["content"], note["properties"]) == ("1. Build\n2. Roll back", {})
    assert note["contentRevision"] == saved["contentRevision"]
    assert agent.update("note", 1, folderId=None, name=None)["tags"] == saved["tags"]
    assert agent.item("note", 1)["folder"] is None


def test_of_updates_from_one_revision_exactly_one_wins(agent):
    agent.note("Shared")
    for turn in range(5):
        base = {"id": 1, "expectedRevision": agent.revision("note", 1)}
        calls = [{"name": "update_note", "arguments": {**base, "patch": {"content": f"{turn}{n}"}}} for n in range(4)]
        sent = {agent.begin("tools/call", call): call["arguments"]["patch"]["content"] for call in calls}
        replies = [agent.receive() for _ in sent]

        codes = {sent[it["id"]]: json.loads(it["result"]["content"][0]["text"]).get("code") for it in replies}
        assert codes.pop(agent.item("note", 1)["content"]) is None
        assert list(codes.values()) == ["CONFLICT"] * 3


def test_one_fragment_of_several_is_edited_by_its_id_and_all_count_towards_the_limit(agent):
    fragments = tuple(Fragment(id=n, label=f"Part {n}", language="c", value="x") for n in (1, 2))
    with open_vault(agent.user.data, write=True) as vault:
        vault.items.put(Item("snippet", 1, "Pair", Snippet(fragments=fragments)))

    def refusal(**fragment):
        return agent.refused_update("snippet", 1, fragment=fragment)

    assert refusal(content="y") == "FRAGMENT_AMBIGUOUS"
    assert refusal(contentId=3, content="y") == "NOT_FOUND"
    assert refusal(contentId=2) == "INVALID_ARGUMENTS"
    assert refusal(contentId=2, content="y" * MAX_CONTENT_BYTES) == "CONTENT_TOO_LARGE"
    agent.update("snippet", 1, fragment={"contentId": 2, "content": "", "language": "go", "label": "Last"})
    changed = {"id": 2, "label": "Last", "language": "go", "value": ""}
    assert agent.item("snippet", 1)["contents"] == [fragments[0].model_dump(), changed]


@pytest.mark.parametrize(
    ("kind", "content", "listing", "where"),
    [
        ("note", {"content": "x"}, "list_items", {"space": "notes"}),
        ("snippet", {"content": "x"}, "list_items", {"space": "code"}),
        ("http_request", {"url": URL}, "list_http_requests", {}),
    ],
)
def test_a_trashed_item_is_out_of_sight_until_it_is_restored_under_a_free_name(agent, kind, content, listing, where):
    item = {"type": kind, "id": 1}
    agent.json(f"create_{kind}", name="Draft", **content)
    assert agent.code("restore_item", **item) == "NOT_IN_TRASH"

    assert agent.json("trash_item", **item, expectedRevision=agent.revision(kind, 1)) == {**item, "trashed": True}

    assert agent.code("get_item", **item) == "NOT_FOUND"
    assert agent.ids("search", query="draft") == agent.ids(listing, **where) == []
    assert agent.ids(listing, **where, status="trash") == [1]
    agent.json(f"create_{kind}", name="draft", **content)
    restored = agent.json("restore_item", **item)
    assert restored == {**item, "name": "Draft 1", "folderId": None, "contentRevision": agent.revision(kind, 1)}


def test_folders_stay_a_tree_with_names_that_differ_among_siblings(agent):
    top, inner, twin = agent.folder("Top"), agent.folder("Docs", 1), agent.folder("docs")
    clash = agent.failure("create_folder", space="notes", name="DOCS", parentId=top)
    assert clash == {"code": "NAME_CONFLICT", "parentId": top, "parentName": "Top"}
    assert agent.code("update_folder", space="notes", id=twin, name="top") == "NAME_CONFLICT"
    for parent in (top, inner):
        assert agent.code("update_folder", space="notes", id=top, parentId=parent) == "INVALID_PARENT"
    for space, name in (("notes", "Inbox"), ("notes", "trash"), ("code", "math")):
        assert agent.code("create_folder", space=space, name=name) == "RESERVED_NAME"

    assert agent.json("update_folder", space="notes", id=inner, name="Inbox")["parentId"] == top
    moved = agent.json("update_folder", space="notes", id=inner, name="Docs", parentId=None)
    assert moved == {"space": "notes", "id": inner, "name": "Docs 1", "parentId": None}


def test_folders_nest_fifty_deep(agent):
    deepest = None
    for _ in range(50):
        deepest = agent.folder("Deep", deepest)
    assert agent.code("create_folder", space="notes", name="Deeper", parentId=deepest) == "INVALID_PARENT"
    assert agent.code("update_folder", space="notes", id=1, parentId=agent.folder("Other")) == "INVALID_PARENT"


def test_only_an_empty_folder_is_deleted(agent):
    agent.folder("Inner", agent.folder("Top"))
    agent.note("Kept", folderId=1)
    assert agent.failure("delete_folder", space="notes", id=1) == {
        "code": "FOLDER_NOT_EMPTY",
        "subfolders": 1,
        "items": 1,
    }
    agent.json("trash_item", type="note", id=1, expectedRevision=agent.revision("note", 1))
    for folder in (2, 1):
        assert agent.json("delete_folder", space="notes", id=folder) == {
            "space": "notes",
            "id": folder,
            "deleted": True,
        }
    assert agent.ids("list_items", space="notes", status="trash") == [1]
    assert agent.folder("Top") == 3


def test_links_are_listed_both_ways_and_follow_a_note_but_not_a_snippet(agent):
    agent.note("Target")
    agent.json("create_snippet", name="Code", content="")
    agent.note("Source", "[[target|here]] [[note:1]] [[Code]] [[Gone]] [[masscode:planned:note|Later]] `[[Target]]`")
    found = agent.json("get_note_links", id=2)["outgoing"]
    assert found[0] == {"type": "note", "id": 1, "label": "here", "raw": "[[target|here]]", "status": "resolved"}
    rest = [("note", "resolved"), ("snippet", "resolved"), (None, "missing"), (None, "planned")]
    assert [(link["type"], link["status"]) for link in found[1:]] == rest
    incoming = [{"id": 2, "name": "Source", "folderId": None}]
    assert agent.json("get_note_links", id=1) == {
        "id": 1,
        "outgoing": [],
        "incoming": incoming,
        "skippedPendingNotes": 0,
    }

    agent.update("note", 1, name="Goal", folderId=agent.folder("Ops"))
    agent.update("snippet", 1, name="Gone")
    assert agent.item("note", 2)["content"].startswith("[[Goal|here]] [[note:1]] [[Code]] [[Gone]]")
    agent.note("Goal")
    agent.json("update_folder", space="notes", id=1, name="Run")
    assert agent.item("note", 2)["content"].startswith("[[Run/Goal|here]]")
    assert agent.item("note", 2)["content"].endswith("`[[Target]]`")


def test_requests_are_saved_in_a_collection_and_moved_there_to_inherit_its_authorization(agent):
    assert agent.json("list_http_collections") == []
    assert agent.json("create_http_collection", name="Example API") == {"type": "http_collection", "id": 1}
    with open_vault(agent.user.data, write=True) as vault:
        vault.folders.create("http", "Admin", 1)
    admin = {"id": 2, "name": "Admin", "parentId": 1, "children": []}
    assert agent.json("list_http_collections") == [
        {"id": 1, "name": "Example API", "parentId": None, "children": [admin]}
    ]

    assert agent.json("create_http_request", name="Users", url=URL, folderId=1) == {"type": "http_request", "id": 1}
    agent.json("create_http_request", name="List users", url=URL)

    meta = {"type": "http_request", "id": 1, "name": "Users", "method": "GET", "url": URL, "folderId": 1, **TIMES}
    assert agent.json("list_http_requests", folderId=1)["items"] == [{**meta, "pendingCloudDownload": False}]
    assert agent.ids("list_http_requests", folderId=None) == [2]
    record = {"headers": [], "query": [], "bodyType": "none", "body": None, "auth": {"type": "inherit"}}
    rest = {"description": "", "isFavorites": 0, "isDeleted": 0, "contentRevision": ANY}
    assert agent.item("http_request", 1) == {**meta, **record, **rest}
    moved = agent.update("http_request", 2, folderId=1)
    assert moved == {"type": "http_request", "id": 2, "name": "List users", "folderId": 1, "contentRevision": ANY}
    assert agent.item("http_request", 2)["auth"] == {"type": "none"}
    agent.update("http_request", 2, auth={"type": "inherit"})
    assert agent.item("http_request", 2)["auth"] == {"type": "inherit"}
    assert agent.ids("list_http_requests") == agent.ids("search", query="example.com/", type="http_request") == [2, 1]


def test_a_request_patch_changes_what_it_names_and_no_more(agent):
    given = {"method": "POST", "bodyType": "json", "body": "{}", "headers": [{"key": "A", "value": "1"}]}
    agent.json("create_http_request", name="Add", url=URL, **given)
    entry = {"key": "B", "value": "2", "enabled": False, "description": "off"}
    auth = {"type": "apikey", "key": "k", "value": "{{key}}", "in": "query"}
    patches = [{"headers": [entry]}, {"query": [entry]}, {"auth": auth}, {"bodyType": "text"}, {"body": None}]
    for patch in [*patches, {"description": "Adds one."}, {"name": "Put", "method": "PUT", "url": "{{base}}"}]:
        before = agent.item("http_request", 1)
        revision = agent.update("http_request", 1, **patch)["contentRevision"]
        assert revision != before["contentRevision"]
        assert agent.item("http_request", 1) == {**before, **patch, **TIMES, "contentRevision": revision}


def test_pages_hold_every_item_once_in_order(agent):
    with open_vault(agent.user.data, write=True) as vault:
        for number in range(1, 102):
            vault.items.put(Item("note", number, f"Note {number}", Note(content="100%"), updated_at=number // 100))
    agent.json("create_snippet", name="Newest", content="100%")

    first = agent.json("list_items", space="notes")
    assert {**first, "items": len(first["items"])} == {
        "space": "notes",
        "status": "active",
        "items": 20,
        "hasMore": True,
        "nextOffset": 20,
    }
    last = agent.json("list_items", space="notes", offset=1, limit=100)
    assert ([it["id"] for it in last["items"]], last["hasMore"], last["nextOffset"]) == ([*range(2, 102)], False, None)
    assert agent.ids("search", query="0%", limit=4) == [1, 100, 101, 1]
    assert agent.ids("search", query="0%", type="note", offset=99) == [98, 99]
    assert agent.ids("search", query="1%") == agent.ids("search", query="0%", offset=2**53 - 1) == []


def test_a_result_or_stored_content_that_is_too_large_is_refused(agent):
    with open_vault(agent.user.data, write=True) as vault:
        tags, _ = vault.tags.ensure("notes", [f"{number:語>255}" for number in range(50)])
        large = Item("note", 1, "Large", Note(content="x" * (MAX_CONTENT_BYTES + 1)))
        vault.items.put(large)
        for number in range(2, 70):
            vault.items.put(dataclasses.replace(large, id=number, name=str(number), body=Note(content=""), tags=tags))

    assert agent.code("get_item", type="note", id=1) == "CONTENT_TOO_LARGE"
    assert agent.code("list_items", space="notes", limit=100) == "CONTENT_TOO_LARGE"
    assert len(agent.ids("list_items", space="notes")) == 20
