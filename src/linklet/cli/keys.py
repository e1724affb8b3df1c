"""key create, list, revoke and keep"""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from linklet.accounts.imported_keys import MAX_LENGTH
from linklet.accounts.scopes import Scope
from linklet.accounts.views import ApiKey, NewKey
from linklet.app import App
from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.options import ExpiresAt, Ttl
from linklet.cli.output import as_json, print_records
from linklet.models.account import FIRST_ADMIN, Actor

commands = typer.Typer(help="Make, list and revoke API keys.")

Owner = Annotated[str | None, typer.Option(metavar="NAME", help="Only this user's keys.")]


@commands.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="What the key is for.")],
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose key it is.")] = FIRST_ADMIN.name,
    scopes: Annotated[
        list[Scope] | None,
        typer.Option(
            "--scope",
            metavar="SCOPE",
            help=f"One of {', '.join(Scope)}. Repeat it for more.",
            show_default="all",
        ),
    ] = None,
    ttl: Ttl = None,
    expires_at: ExpiresAt = None,
    from_stdin: Annotated[
        bool,
        typer.Option(
            "--from-stdin",
            help="Adopt another shortener's token, so that its clients need no change. "
            "By default it gets every scope but account.",
        ),
    ] = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Print a new API key, by default an admin's. Only its hash is stored, so it is shown once."""
    fields = NewKey.parse(
        {"name": name, "scopes": scopes or [Scope.ACCOUNT], "ttl": ttl, "expires_at": expires_at}
    )
    with open_app(context) as app:
        end = fields.expiry(app.clock())
        holder = _named(app, user)
        if from_stdin:
            adopted = app.accounts.adopt_key(holder, name, _read_token(), scopes or None, end)
            if json:
                print(as_json(asdict(adopted)))
            else:
                say(f"The token is now the key {adopted.id}, with {', '.join(adopted.scopes)}.")
            return
        key = app.accounts.create_key(holder, name, fields.scopes, end)
        print(as_json({"key": key} | asdict(app.accounts.describe_key(key))) if json else key)


@commands.command("list")
def list_keys(
    context: typer.Context,
    user: Owner = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """List the keys, oldest first."""
    with open_app(context) as app:
        owner = None if user is None else _named(app, user)
        keys = [key for key in app.accounts.api_keys() if owner is None or key.user_id == owner.id]
        accounts = app.users.accounts({key.user_id for key in keys})
    records = []
    for key in keys:
        if account := accounts.get(key.user_id):
            fields = asdict(ApiKey.of(key, account))
            # The last column, so that the others keep their places in a pipe.
            is_suspended = fields.pop("suspended")
            records.append(fields | {"user": account.name, "suspended": is_suspended})
    if records or json:
        print_records(records, json)
    else:
        say("No keys yet. Try: linklet key create NAME")


@commands.command()
def revoke(
    context: typer.Context,
    key: Annotated[str, typer.Argument(help="The key's id or name.")],
    user: Owner = None,
    config: ConfigOption = None,
) -> None:
    """Stop a key from working, at once."""
    with open_app(context) as app:
        app.accounts.revoke_key(key, owner=None if user is None else _named(app, user))


@commands.command()
def keep(
    context: typer.Context,
    key: Annotated[str, typer.Argument(help="The key's id or name.")],
    user: Owner = None,
    config: ConfigOption = None,
) -> None:
    """Let a key work again that a password reset has suspended."""
    with open_app(context) as app:
        app.accounts.keep_key(key, owner=None if user is None else _named(app, user))


def _read_token() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Token", hide_input=True, err=True))
    return sys.stdin.buffer.read(4 * MAX_LENGTH).decode(errors="replace")


def _named(app: App, name: str) -> Actor:
    return app.administration.account(FIRST_ADMIN, name).user
