"""The export file: the history and the custom actions, as one JSON object a line.

A header comes first, then the actions, then the clips from newest to oldest, then an end line that counts them.
"""

import codecs
import collections
import dataclasses
import itertools
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, BinaryIO, Literal

import pydantic
import pydantic.alias_generators

from pickclip_core.actions.action import MAX_NAME
from pickclip_core.actions.portable import PortableAction
from pickclip_core.actions.store import Actions, open_actions
from pickclip_core.clipboard import images
from pickclip_core.clipboard.backend import MAX_TEXT_BYTES, Content, Text
from pickclip_core.errors import PickclipError
from pickclip_core.history.clip import Marks
from pickclip_core.history.store import History, open_history
from pickclip_core.home import Home

FORMAT = 1
_MAX_LINE_BYTES = 256 << 20
"""Text and HTML of 16 MiB each, with every byte escaped, and RTF."""
_BATCH_BYTES = 1 << 20


class _Record(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        alias_generator=pydantic.alias_generators.to_camel,
        validate_by_name=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )


class _Header(_Record):
    record: Literal["pickclip"] = "pickclip"
    format: int


class _Action(PortableAction):
    record: Literal["action"] = "action"
    id: uuid.UUID


class _Clip(_Record):
    record: Literal["clip"] = "clip"
    id: uuid.UUID
    copied_at: float = pydantic.Field(ge=0, lt=32e9)
    pinned: bool = False
    hidden: bool = False
    label: str | None = None
    source_app: str | None = None
    text: str | None = None
    html: str | None = None
    rtf: bytes | None = None
    png: bytes | None = None

    def content(self) -> Content:
        if self.png is not None:
            return images.load(self.png)
        if self.text is None:
            raise PickclipError("The clip has neither text nor an image.")
        if len(self.text.encode()) > MAX_TEXT_BYTES:
            raise PickclipError(f"The text is larger than {MAX_TEXT_BYTES >> 20} MiB.")
        return Text(self.text, self.html, self.rtf)


class _End(_Record):
    record: Literal["end"] = "end"
    records: int


_LINE: pydantic.TypeAdapter[_Action | _Clip | _End] = pydantic.TypeAdapter(
    Annotated[_Action | _Clip | _End, pydantic.Field(discriminator="record")]
)


@dataclass
class Tally:
    counts: collections.Counter[str] = field(default_factory=collections.Counter)
    """Of clips, of actions, and of those that were `known` already."""
    problems: list[str] = field(default_factory=list)


def export(home: Home, file: BinaryIO, progress: Callable[[int, int], None]) -> Tally:
    def write(record: pydantic.BaseModel) -> None:
        file.write(record.model_dump_json(by_alias=True, exclude_none=True).encode() + b"\n")

    tally = Tally()
    write(_Header(format=FORMAT))
    with open_actions(home) as actions:
        for action in actions.all():
            write(_Action.model_validate(action, from_attributes=True))
            tally.counts["actions"] += 1
    with open_history(home) as history:
        total = history.count()
        for clip, content in history.everything():
            write(_Clip.model_validate(vars(clip) | vars(content)))
            tally.counts["clips"] += 1
            progress(tally.counts["clips"], total)
    write(_End(records=tally.counts.total()))
    return tally


def import_(home: Home, file: BinaryIO) -> Tally:
    """Adds what is new, and removes nothing. A bad line is named, and the others are still taken."""
    lines = _lines(file)
    _check_header(next(lines, (0, b""))[1])
    tally, seen, expected = Tally(), 0, None
    with open_actions(home) as actions, open_history(home) as history:
        was_empty = not history.recent(1)
        for batch in _batches(lines):
            clips = []
            for number, line in batch:
                seen += 1
                try:
                    record = _LINE.validate_json(line)
                    if isinstance(record, _End):
                        expected = record.records + 1
                    elif isinstance(record, _Clip):
                        clips.append((record, record.content()))
                    else:
                        tally.counts["actions" if _add_action(actions, record) else "known"] += 1
                except (pydantic.ValidationError, PickclipError) as error:
                    tally.problems.append(f"Line {number} was skipped. {_cause(error)}")
            _add_clips(history, clips, tally)
        if not was_empty:
            history.sort_by_time()
    if expected is None or seen < expected:
        tally.problems.append("The file is cut short: some of the export is missing.")
    return tally


def _lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1):
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield number, line


def _batches(lines: Iterator[tuple[int, bytes]]) -> Iterator[list[tuple[int, bytes]]]:
    """One short transaction each, so that the daemon can record in between."""
    batch, size = [], 0
    for number, line in lines:
        batch.append((number, line))
        if (size := size + len(line)) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _check_header(line: bytes) -> None:
    try:
        header = _Header.model_validate_json(line)
    except pydantic.ValidationError as error:
        raise PickclipError(
            "This is not a Pickclip export in UTF-8.", "Give the file as `pickclip export` wrote it."
        ) from error
    if header.format > FORMAT:
        raise PickclipError("This export was made by a newer Pickclip.", "Upgrade Pickclip.")


def _add_action(actions: Actions, record: _Action) -> bool:
    """An action that differs from the one with its name or id is kept beside it, under a numbered name."""
    action = dataclasses.replace(record.build(str(record.id).upper()), script=record.script)
    numbered = (f"{action.name[: MAX_NAME - 8]} ({number})" for number in itertools.count(2))
    for name in itertools.chain([action.name], numbered):
        if (other := actions.find(name)) is None:
            break
        if dataclasses.replace(other, id=action.id, name=action.name) == action:
            return False
    action_id = str(uuid.uuid4()).upper() if actions.find(action.id) else action.id
    actions.add(dataclasses.replace(action, id=action_id, name=name))
    return True


def _add_clips(history: History, clips: list[tuple[_Clip, Content]], tally: Tally) -> None:
    with history.transaction():
        for clip, content in clips:
            marks = Marks(str(clip.id).upper(), clip.copied_at, clip.pinned, clip.hidden, clip.label, clip.source_app)
            tally.counts["clips" if history.add_beneath(content, marks) else "known"] += 1


def _cause(error: pydantic.ValidationError | PickclipError) -> str:
    if isinstance(error, PickclipError):
        return error.cause
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc'][1:])) or 'It is damaged'}: {fault['msg']}."
