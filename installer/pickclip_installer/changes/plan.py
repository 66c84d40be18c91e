"""A plan is a list of changes. A dry run and a real run call the same function of each, and differ in where it ends."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from typing import Generic, NamedTuple, TypeVar, cast, final

from pickclip_core.commands.terminal import narrate, report, say
from pickclip_core.errors import PickclipError, explained
from pickclip_installer.files import backups
from pickclip_installer.files.config_file import FileChangedError

ATTEMPTS = 10


class Outcome(NamedTuple):
    summary: str
    changed: bool = True
    notes: tuple[str, ...] = ()
    diff: Callable[[], str] | None = None
    """Worked out for a dry run only, which shows it below the summary."""


Steps = Generator[Outcome, None, Outcome]


class Change(ABC):
    @abstractmethod
    def steps(self) -> Steps:
        """Decide, yield what would be done, do it, and return what was done.

        A dry run ends at the yield, so every refusal belongs above it and every write below it.
        A change that has nothing to write returns without yielding.
        """

    @final
    def preview(self) -> Outcome:
        try:
            would = next(self.steps())
        except StopIteration as end:
            return cast(Outcome, end.value)
        return would._replace(summary=f"{would.summary}\n{would.diff()}".rstrip()) if would.diff else would

    @final
    def apply(self) -> Outcome:
        """When another program writes the file meanwhile, decide again from its text instead of overwriting it."""
        for _ in range(ATTEMPTS - 1):
            try:
                return finish(self.steps())
            except PickclipError as error:
                if FileChangedError not in (type(error), type(error.__cause__)):
                    raise
        return finish(self.steps())


def finish(steps: Steps) -> Outcome:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(Outcome, end.value)


AnyChange = TypeVar("AnyChange", bound=Change)


class Result(NamedTuple, Generic[AnyChange]):
    done: list[tuple[AnyChange, Outcome]]
    failed: list[AnyChange]

    @property
    def changed(self) -> list[AnyChange]:
        return [change for change, outcome in self.done if outcome.changed]


@backups.as_one_edit()
def carry_out(plan: Iterable[AnyChange], *, dry_run: bool, redact: Callable[[str], str] = str) -> Result[AnyChange]:
    """A change that fails is reported, and does not stop the others. All that is printed passes through `redact`."""
    result: Result[AnyChange] = Result([], [])
    for change in plan:
        try:
            outcome = change.preview() if dry_run else change.apply()
        except (PickclipError, OSError) as error:
            known = explained(error)
            report(PickclipError(redact(known.cause), redact(known.next_step)))
            result.failed.append(change)
            continue
        narrate(redact(outcome.summary))
        for note in outcome.notes:
            say(redact(note))
        result.done.append((change, outcome))
    return result
