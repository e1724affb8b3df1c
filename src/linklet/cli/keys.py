"""key create, key list, key revoke"""

from typing import Annotated

import typer

from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.output import as_json, print_table
from linklet.core.account import FIRST_ADMIN
from linklet.core.times import to_datetime

commands = typer.Typer(help="Make, list and revoke API keys.")


@commands.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="What the key is for.")],
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Print a new admin API key. Only its hash is stored, so it is shown once."""
    with open_app(context) as app:
        key = app.accounts.create_key(FIRST_ADMIN, name)
    print(as_json({"key": key}) if json else key)


@commands.command("list")
def list_keys(
    context: typer.Context, json: JsonOption = False, config: ConfigOption = None
) -> None:
    """List the keys by id and name."""
    with open_app(context) as app:
        rows = [(key.id, key.name, to_datetime(key.created_at)) for key in app.accounts.api_keys()]
    columns = ("id", "name", "created_at")
    if json:
        for row in rows:
            print(as_json(dict(zip(columns, row, strict=True))))
    elif rows:
        print_table(columns, rows)
    else:
        say("No keys yet. Try: linklet key create NAME")


@commands.command()
def revoke(
    context: typer.Context,
    key: Annotated[str, typer.Argument(help="The key's id or name.")],
    config: ConfigOption = None,
) -> None:
    """Stop a key from working, at once."""
    with open_app(context) as app:
        app.accounts.revoke_key(key)
