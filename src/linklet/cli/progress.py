"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from linklet.transfer.records import Progress

if TYPE_CHECKING:
    from rich import progress


@contextmanager
def progress_bar(first_step: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    with _bar() as bar:
        task = bar.add_task(first_step, total=None)

        def show(step: str, done: int, total: int) -> None:
            if done:
                bar.update(task, completed=done)
            else:
                bar.reset(task, description=step, total=total or None)

        yield show


@contextmanager
def counting_bar(label: str, total: int | None) -> Iterator[Callable[..., object] | None]:
    """For one step. Its function takes how many are done, and the total if that has changed."""
    if not sys.stderr.isatty():
        yield None
        return
    with _bar() as bar:
        task = bar.add_task(label, total=total)
        yield lambda done, total=None: bar.update(task, completed=done, total=total)


def _bar() -> "progress.Progress":
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    return progress.Progress(*columns, console=Console(stderr=True), transient=True)
