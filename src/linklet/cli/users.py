"""user add, list, reset, disable, enable, role, sign-out, delete"""

from dataclasses import asdict
from typing import Annotated

import typer

from linklet.accounts.views import OneTimeLink, Role
from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.output import as_text, print_records
from linklet.cli.passwords import Password, ask_password
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer(help="Add and manage users.")

Name = Annotated[str, typer.Argument(help="The user's name.")]


@commands.command()
def add(
    context: typer.Context,
    name: Name,
    admin: Annotated[bool, typer.Option("--admin", help="Make an admin, not a member.")] = False,
    password: Password = False,
    config: ConfigOption = None,
) -> None:
    """Add a user, and print a link with which they choose a password."""
    with open_app(context) as app:
        app.users.free_name(name)
        user, link = app.administration.add(
            FIRST_ADMIN, name, "admin" if admin else "member", ask_password() if password else None
        )
    if link:
        _print_link(user.name, link)


@commands.command("list")
def list_users(
    context: typer.Context, json: JsonOption = False, config: ConfigOption = None
) -> None:
    """List the users, oldest first."""
    with open_app(context) as app:
        print_records(map(asdict, app.administration.every(FIRST_ADMIN)), json)


@commands.command()
def reset(
    context: typer.Context,
    name: Name,
    password: Password = False,
    keep_keys: Annotated[
        bool, typer.Option("--keep-keys", help="Suspend no key: the password was only forgotten.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Remove a user's password, sign them out, suspend their keys, and print a password link."""
    with open_app(context) as app:
        name = app.administration.account(FIRST_ADMIN, name).name
        if password:
            app.administration.set_password(FIRST_ADMIN, name, ask_password(), keep_keys=keep_keys)
        else:
            _print_link(name, app.administration.reset(FIRST_ADMIN, name, keep_keys=keep_keys))
        if count := sum(key.suspended for key in app.administration.keys(FIRST_ADMIN, name)):
            say(f"Keys suspended: {count}. Keep or revoke each on the Keys page.")


@commands.command()
def disable(context: typer.Context, name: Name, config: ConfigOption = None) -> None:
    """End a user's sessions, and stop their password and keys. Their links go on working."""
    with open_app(context) as app:
        app.administration.edit(FIRST_ADMIN, name, disabled=True)


@commands.command()
def enable(context: typer.Context, name: Name, config: ConfigOption = None) -> None:
    """Let a disabled or banned user back in."""
    with open_app(context) as app:
        app.administration.edit(FIRST_ADMIN, name, disabled=False)


@commands.command("role")
def set_role(
    context: typer.Context,
    name: Name,
    role: Annotated[Role, typer.Argument(help="The new role.")],
    config: ConfigOption = None,
) -> None:
    """Make a user an admin or a member."""
    with open_app(context) as app:
        app.administration.edit(FIRST_ADMIN, name, role)


@commands.command("sign-out")
def sign_out(context: typer.Context, name: Name, config: ConfigOption = None) -> None:
    """End all of a user's sessions. Their keys go on working."""
    with open_app(context) as app:
        app.accounts.sign_out_everywhere(app.administration.account(FIRST_ADMIN, name).user)


@commands.command()
def delete(
    context: typer.Context,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Confirm. It cannot be undone.")] = False,
    config: ConfigOption = None,
) -> None:
    """Delete a user and all that they own. Their links go to the trash."""
    if not yes:
        context.fail(
            "This deletes the user for good. Their links go to the trash. Add --yes to go on."
        )
    with open_app(context) as app:
        app.administration.delete(FIRST_ADMIN, name)


def _print_link(name: str, link: OneTimeLink) -> None:
    say(f"Send {name} this link to choose a password. It works until {as_text(link.expires_at)}.")
    print(link.url)
