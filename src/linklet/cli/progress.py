"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from linklet.transfer.records import Progress


@contextmanager
def progress_bar(first_step: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(first_step, total=None)

        def show(step: str, done: int, total: int) -> None:
            if done:
                bar.update(task, completed=done)
            else:
                bar.reset(task, description=step, total=total or None)

        yield show
