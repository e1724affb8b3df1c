"""history"""

from typing import Annotated

import typer

from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, open_app
from linklet.cli.output import as_json, print_table
from linklet.links.versions import value_text
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer()


@commands.command()
def history(
    context: typer.Context,
    link: options.OneLink,
    restore: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Go back to this version.")
    ] = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Print who changed what of a link and when, or restore a version."""
    with open_app(context) as app:
        versions = app.versions.every(FIRST_ADMIN, link)
        if restore is not None:
            restored = app.editor.restore(FIRST_ADMIN, link, restore)
            print(as_json(restored) if json else restored.short_url)
        elif json:
            for version in versions:
                print(as_json(version))
        else:
            rows = (
                (one.number, one.at, one.by, change.field, value_text(change.after))
                for one in versions
                for change in one.changes
            )
            print_table(("version", "at", "by", "field", "value"), rows)
