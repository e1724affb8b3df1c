"""export"""

import sys
from typing import Annotated

import typer

from linklet.cli import options
from linklet.cli.context import ConfigOption, open_app
from linklet.models.account import FIRST_ADMIN
from linklet.transfer.exported import ExportFormat

commands = typer.Typer()


@commands.command()
def export(
    context: typer.Context,
    query: options.Words = "",
    kind: Annotated[
        ExportFormat, typer.Option("--format", help="Only jsonl keeps links' passwords, hashed.")
    ] = "csv",
    tag: options.WithTag = None,
    flagged: options.Flagged = False,
    config: ConfigOption = None,
) -> None:
    """Print links, oldest first, in a form that import reads."""
    with open_app(context) as app:
        sys.stdout.writelines(app.exporter.chunks(FIRST_ADMIN, kind, query, tag, flagged))
