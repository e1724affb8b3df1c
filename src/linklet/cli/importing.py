"""import"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Annotated, BinaryIO, cast

import typer

from linklet.app import App
from linklet.cli import reading_options as reading
from linklet.cli.context import ConfigOption, complain, open_app, say, settings_for
from linklet.cli.output import as_json
from linklet.core.account import FIRST_ADMIN
from linklet.core.errors import InvalidInput
from linklet.core.importing import ImportOptions, ImportReport, summary
from linklet.core.incoming import Source
from linklet.store.opening import missing_file
from linklet.transfer.importing import Each
from linklet.transfer.seeking import seekable

_SHOWN_PROBLEMS = 20

commands = typer.Typer()

File = Annotated[str, typer.Argument(metavar="FILE", help="A file of links, or - for stdin.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen. Change nothing.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Let a row change the link that has its code.")
]
KeepDomains = Annotated[
    bool, typer.Option("--keep-domains", help="Keep links on their short domains, once set up.")
]
BadRows = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Where bad rows go, if not NAME.bad.csv in this folder."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]


@commands.command("import")
def import_links(
    context: typer.Context,
    file: File,
    dry_run: DryRun = False,
    overwrite: Overwrite = False,
    keep_domains: KeepDomains = False,
    bad_rows: BadRows = None,
    columns: reading.Columns = None,
    tz: reading.Zone = None,
    dates: reading.Dates = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    json: Json = False,
    config: ConfigOption = None,
) -> None:
    """Import links from another shortener's export, a spreadsheet, bookmarks or a list of URLs.

    It is safe to run again: what is here already is left alone.
    """
    from linklet.transfer.reading import Hints, open_file

    hints = Hints.parse(columns=columns or (), tz=tz, dates=dates, encoding=encoding, sheet=sheet)
    options = ImportOptions(dry_run=dry_run, overwrite=overwrite, keep_domains=keep_domains)
    with ExitStack() as stack:
        name = "standard input" if file == "-" else Path(file).name
        opened = stack.enter_context(seekable(sys.stdin.buffer if file == "-" else file))
        source = open_file(opened, name, hints)
        if bad_rows and file != "-" and bad_rows.exists() and bad_rows.samefile(file):
            raise InvalidInput("--bad-rows names the file that is imported. Choose another.")
        app = stack.enter_context(_open_site(context, dry_run))
        stem = "import" if file == "-" else Path(file).stem
        report = _run(app, source, options, stem, bad_rows)
    _conclude(report, json)
    raise typer.Exit(1 if report.failed else 0)


@contextmanager
def _open_site(context: typer.Context, dry_run: bool) -> Iterator[App]:
    settings = settings_for(context)
    if dry_run and (path := missing_file(settings)):
        say(f"The store would be created at {path}")
        with (
            TemporaryDirectory(prefix="linklet-") as folder,
            App(settings_for(context, store="sqlite", data_dir=folder)) as app,
        ):
            yield app
        return
    with open_app(context) as app:
        if not app.store.is_new:
            say(f"The store is at {app.store.location}")
        yield app


def _run(
    app: App,
    source: Source,
    options: ImportOptions,
    stem: str,
    bad_path: Path | None,
    each: Each | None = None,
) -> ImportReport:
    """Import, and tell of all but the counts. Bad rows go to `bad_path`, or a file with `stem`."""
    say(f"Reading {source.name}.")
    told = list(source.notes)
    for note in told:
        say(f"  {note}")
    with ExitStack() as stack:
        written: list[str] = []

        def open_bad_rows() -> BinaryIO:
            file = bad_path.open("wb") if bad_path else _new_file(stem, source.suffix)
            written.append(file.name)
            return stack.enter_context(file)

        report = app.importer.run(
            FIRST_ADMIN,
            source,
            options,
            each=each,
            progress=stack.enter_context(_progress_bar(source.total)),
            bad_rows=open_bad_rows if bad_path or not options.dry_run else None,
        )
    for line in [*(note for note in report.notes if note not in told), *report.warnings]:
        say(line)
    for problem in report.problems[:_SHOWN_PROBLEMS]:
        complain(f"line {problem.line}: {problem.reason}")
    if report.failed > _SHOWN_PROBLEMS:
        complain(f"and {report.failed - _SHOWN_PROBLEMS:,} more.")
    if written:
        say(f"The bad rows are in {written[0]}, each with its reason. Mend it, and import it.")
    elif report.failed:
        say("--bad-rows FILE writes them all down, each with its reason.")
    return report


def _new_file(stem: str, suffix: str) -> BinaryIO:
    """An earlier file of bad rows may be half mended, or the one that is being read."""
    stem = stem.rpartition(".bad")[0] or stem
    for number in count(1):
        try:
            return Path(f"{stem}.bad{'' if number == 1 else f'-{number}'}{suffix}").open("xb")
        except FileExistsError:
            continue
        except OSError:
            break
    # The good rows are not held up by a folder that cannot be written.
    return cast(BinaryIO, NamedTemporaryFile(prefix="linklet-bad-", suffix=suffix, delete=False))


def _conclude(report: ImportReport, json: bool) -> None:
    print(as_json(report) if json else summary(report))
    if report.dry_run:
        say("This was a dry run: nothing was changed.")


@contextmanager
def _progress_bar(total: int | None) -> Iterator[Callable[[int], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Rows", total=total)
        yield lambda done: bar.update(task, completed=done)
