"""Running an action or OCR on one source, and putting the result on the clipboard."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

from pickclip_core.actions import builtins, runner
from pickclip_core.actions.action import Action
from pickclip_core.actions.store import open_actions
from pickclip_core.clipboard.content import Content, Image, Text
from pickclip_core.errors import PickclipError
from pickclip_core.service import working_context
from pickclip_core.service.asker import Asker
from pickclip_core.service.clipboard import Source


class ApprovalNeededError(PickclipError):
    """Show it, ask, call `service.actions.approve(asker, error.action)`, and run again."""

    def __init__(self, action: Action) -> None:
        super().__init__(
            f"{action.name!r} sends text to {action.to_approve}, and you have not approved it.",
            f"Run `pickclip actions approve {action.id}`.",
        )
        self.action = action


@dataclass(frozen=True)
class Choice:
    """An action, as a picker lists it."""

    id: str
    title: str
    about: str
    language: str | None = None


@dataclass(frozen=True)
class Result:
    title: str
    content: Content
    source: Source
    pushed: bool = False
    note: str | None = None
    """Why it is not on the clipboard, though that was asked for."""
    delivered: str | None = None
    """Where it went, as a sentence: "Opened in Perplexity."."""

    @property
    def text(self) -> str:
        """An image has none."""
        return self.content.text if isinstance(self.content, Text) else ""

    def summary(self) -> dict[str, object]:
        """The JSON shape that tools and commands share, without the text."""
        note = {"pushNote": self.note} if self.note else {}
        delivered = {"delivered": self.delivered} if self.delivered else {}
        return {"action": self.title, "pushedToClipboard": self.pushed, **note, **delivered, **self.source.origin}


def choices(asker: Asker) -> list[Choice]:
    """With Translate last and once for each language."""
    with open_actions(asker.home) as actions:
        custom = [
            Choice(each.id, each.name, each.instructions)
            for each in actions.all()
            if each.where or each.makes_qr_code or not each.why_no_text
        ]
    translate = builtins.TRANSLATE
    return [
        *(Choice(each.id, each.title, each.about) for each in builtins.ALL if each is not translate),
        *custom,
        *(Choice(translate.id, f"{translate.title} → {name}", "", name) for name in builtins.LANGUAGES.values()),
    ]


def run_action(
    asker: Asker,
    action: str,
    read: Callable[[], Source],
    *,
    language: str | None,
    push: bool,
    app: str | None = None,
    is_wanted: Callable[[], bool] = lambda: True,
) -> Result:
    """`app` is the one in front. `is_wanted` is asked before a delivery."""
    found = runner.find(asker.home, action)
    job = runner.prepare(asker.home, found, language=language, timeout=asker.engine_seconds, is_person=asker.is_person)

    def run(read: Callable[[], Source]) -> Result:
        return _run(
            asker, job.title, lambda source: working_context.run(asker, job, source, app), read, push, "the action ran"
        )

    if not (asker.is_person and isinstance(found, Action)):
        return run(read)
    if found.to_approve and not found.approved:
        raise ApprovalNeededError(found)
    if not found.where:
        return run(read)

    from pickclip_core.service import destinations

    destination, argument = destinations.of(found)

    def read_if_allowed() -> Source:
        source = read()
        if source.is_secret and not destination.takes_hidden:
            raise PickclipError(
                f"That clip is hidden, so it is not sent to {found.where}.", "Pipe it in to send it all the same."
            )
        return source

    result = run(read_if_allowed)
    if not result.text.strip():
        raise PickclipError(f"There is no text to send to {found.where}.")
    if not is_wanted():
        raise PickclipError("It was given up, so nothing was sent.")
    delivered = destination.send(destinations.Parcel(asker, found.name, result.text, argument))
    return dataclasses.replace(result, delivered=delivered)


def read_image(asker: Asker, read: Callable[[], Source], *, language: str | None, push: bool) -> Result:
    def recognize(source: Source) -> Text:
        from pickclip_core.clipboard import ocr

        if not isinstance(source.content, Image):
            raise PickclipError(
                "That copy holds text, not an image.", "Copy an image, or give the id of an image clip."
            )
        if text := ocr.recognize(source.content, language):
            return Text(text)
        raise PickclipError("No text was found in the image.", "Try a sharper image, or name its --language.")

    return _run(asker, "OCR", recognize, read, push, "the image was read")


def put(asker: Asker, result: Result, *, replacing: str | None = None) -> bool:
    return asker.clipboard.write(result.content, result.title, concealed=result.source.is_secret, replacing=replacing)


def _run(
    asker: Asker, title: str, work: Callable[[Source], Content], read: Callable[[], Source], push: bool, doing: str
) -> Result:
    """A result never replaces what was copied while it was made, and a push that fails does not cost the result."""
    before = asker.clipboard.current_id() if push else None
    source = read()
    result = Result(title, work(source), source)
    if not push:
        return result
    try:
        if isinstance(result.content, Text) and not result.text:
            note = "The result is empty, so the clipboard was left as it is."
        elif put(asker, result, replacing=before):
            return dataclasses.replace(result, pushed=True)
        else:
            note = f"Something new was copied while {doing}, so the result was not put on the clipboard."
            note += "" if asker.is_person else " Call push_to_clipboard to overwrite it on purpose."
    except PickclipError as error:
        if asker.is_person:  # a script learns of it by the exit status
            raise
        note = f"The result was not put on the clipboard. {error}"
    return dataclasses.replace(result, note=note)
