"""trash list, restore and empty"""

import math
from typing import Annotated

import typer

from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.items import one_by_one, run_on_items
from linklet.cli.output import as_json, print_table
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer(help="List, restore and erase deleted links.")

_COLUMNS = ("id", "code", "deleted_at", "erased_at", "visits", "url", "title")


@commands.command("list")
def list_trash(
    context: typer.Context, json: JsonOption = False, config: ConfigOption = None
) -> None:
    """List the deleted links, last deleted first."""
    with open_app(context) as app:
        links = app.trash.every(FIRST_ADMIN)
        if json:
            for link in links:
                print(as_json(link))
        elif app.trash.page(FIRST_ADMIN, 1).items:
            print_table(_COLUMNS, ([getattr(link, name) for name in _COLUMNS] for link in links))
        else:
            say("The trash is empty.")


@commands.command()
def restore(
    context: typer.Context,
    link: options.LinkOrLines,
    code: Annotated[
        str | None, typer.Option(help="A new code, as when the old one is taken.")
    ] = None,
    by_id: Annotated[bool, typer.Option("--id", help="LINK is an id from trash list.")] = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Bring back the link that was last deleted with this code, and print it."""
    with open_app(context) as app:

        def handle(item: str) -> str:
            trash_id = item if by_id else app.trash.id_of(FIRST_ADMIN, item)
            restored = app.trash.restore(FIRST_ADMIN, trash_id, code)
            return as_json(restored) if json else restored.short_url

        run_on_items(link, one_by_one(handle))


@commands.command()
def empty(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm. It cannot be undone.")] = False,
    config: ConfigOption = None,
) -> None:
    """Erase every deleted link for good, from the store's files too."""
    if not yes:
        context.fail("This erases every user's deleted links for good. Add --yes to go on.")
    with open_app(context) as app:
        say(f"Links erased: {app.trash.empty(FIRST_ADMIN, math.inf):,}")
