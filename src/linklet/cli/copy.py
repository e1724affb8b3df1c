"""copy"""

from typing import Annotated

import typer

from linklet.cli.context import ConfigOption, open_app, say
from linklet.cli.output import print_table
from linklet.cli.progress import progress_bar

commands = typer.Typer()

Target = Annotated[
    str,
    typer.Option(
        metavar="STORE", help="mongodb://HOST/DATABASE, sqlite:PATH, or sqlite (in data_dir)."
    ),
]


@commands.command()
def copy(context: typer.Context, to: Target, config: ConfigOption = None) -> None:
    """Copy the whole site to another store. Run it again to resume."""
    with open_app(context) as app, progress_bar("Opening the target") as progress:
        copied = app.copier.copy_to(to, progress)
    print_table(("kind", "records"), copied.counts.items())
    say(f"The copy is at {copied.location}, and is verified. Set store to it to use it.")
    if copied.source_changed:
        say("The source changed meanwhile, so it is in use. Stop its servers, and run this again.")
    else:
        say("If a server still runs on the source, first stop it and run this again.")
    if copied.has_unfinished_batch:
        say(
            "A node has not finished counting some visits. If it crashed, start and stop it once "
            "on the source, and run this again."
        )
