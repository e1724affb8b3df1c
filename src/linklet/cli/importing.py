"""import"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal, cast

import typer

from linklet.app import App
from linklet.base.errors import InvalidInput
from linklet.cli import old_site
from linklet.cli import reading_options as reading
from linklet.cli.context import ConfigOption, complain, open_app, say, settings_for
from linklet.cli.output import as_json
from linklet.cli.progress import counting_bar
from linklet.models.account import FIRST_ADMIN
from linklet.store.opening import missing_file
from linklet.transfer.import_report import ImportOptions, ImportReport, counted, summary
from linklet.transfer.importing import EachLink
from linklet.transfer.incoming import Source
from linklet.transfer.seeking import seekable

if TYPE_CHECKING:
    from linklet.transfer.verifying import Verifier

_SHOWN_PROBLEMS = 20

commands = typer.Typer()

File = Annotated[
    str, typer.Argument(metavar="FILE", help="A file of links, - for stdin, or with --from a URL.")
]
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
    kind: old_site.From = None,
    verify: old_site.Verify = None,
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
    from linklet.transfer.remote_import import Pulled

    hints = Hints.parse(columns=columns or (), tz=tz, dates=dates, encoding=encoding, sheet=sheet)
    options = ImportOptions(dry_run=dry_run, overwrite=overwrite, keep_domains=keep_domains)
    if not kind and file.startswith(("http://", "https://")):
        context.fail("To pull from a running site, give --from shlink, yourls or kutt.")
    with ExitStack() as stack:
        verifier = None if verify is None else stack.enter_context(old_site.verifier_for(verify))
        pulled = stack.enter_context(old_site.downloaded(kind, file)) if kind else None
        if pulled is None:
            name = "standard input" if file == "-" else Path(file).name
            opened = stack.enter_context(seekable(sys.stdin.buffer if file == "-" else file))
            source = open_file(opened, name, hints)
            if bad_rows and file != "-" and bad_rows.exists() and bad_rows.samefile(file):
                raise InvalidInput("--bad-rows names the file that is imported. Choose another.")
        app = stack.enter_context(_open_site(context, dry_run))
        if pulled is not None:
            source = Pulled(pulled, hints, app.links.destination)
        stem = kind or ("import" if file == "-" else Path(file).stem)
        report = _run(app, source, options, stem, bad_rows, verifier.note if verifier else None)
        is_whole = pulled is None or not old_site.tell_missing(pulled)
        has_passed = _conclude(app, report, verifier, json)
    raise typer.Exit(0 if is_whole and has_passed else 1)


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
    each_link: EachLink | None = None,
) -> ImportReport:
    """Import, and tell of all but the counts. Bad rows go to `bad_path`, or a file with `stem`."""
    say(f"Reading {source.name}.")
    told = [*source.notes, *source.warnings]
    for note in source.notes:
        say(f"  {note}")
    for warning in source.warnings:
        say(warning)
    with ExitStack() as stack:
        written: list[str] = []

        def open_bad_rows() -> BinaryIO:
            file = _private_file(bad_path, "wb") if bad_path else _new_file(stem, source.suffix)
            written.append(str(file.name))
            return stack.enter_context(file)

        report = app.importer.run(
            FIRST_ADMIN,
            source,
            options,
            each_link=each_link,
            progress=stack.enter_context(counting_bar("Rows", source.total)),
            bad_rows=open_bad_rows if bad_path or not options.dry_run else None,
        )
    for line in [*report.notes, *report.warnings]:
        if line not in told:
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
            return _private_file(f"{stem}.bad{'' if number == 1 else f'-{number}'}{suffix}", "xb")
        except FileExistsError:
            continue
        except OSError:
            break
    # The good rows are not held up by a folder that cannot be written.
    return cast(BinaryIO, NamedTemporaryFile(prefix="linklet-bad-", suffix=suffix, delete=False))


def _private_file(path: Path | str, mode: Literal["wb", "xb"]) -> BinaryIO:
    """Bad rows are written as they came, with any password that they have."""
    return open(path, mode, opener=partial(os.open, mode=0o600))


def _conclude(app: App, report: ImportReport, verifier: "Verifier | None", json: bool) -> bool:
    """Print the counts, and verify. True if all went well."""
    if not json:
        print(summary(report), flush=True)
    if report.dry_run:
        say("This was a dry run: nothing was changed.")
    verdict = old_site.run_verifier(app, verifier, dry_run=report.dry_run) if verifier else None
    if json:
        print(as_json(asdict(report) | ({"verified": verdict} if verdict else {})))
    elif verdict:
        print(verdict)
        if verdict.switched_off:
            done = "Would switch" if report.dry_run else "Switched"
            print(f"{done} off {counted(verdict.switched_off, 'link')}.")
    return not report.failed and (verdict is None or verdict.has_passed)
