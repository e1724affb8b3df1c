"""rename, alias add, alias remove"""

from typing import Annotated

import typer

from linklet.base.codes import normalise
from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, open_app
from linklet.cli.output import as_json
from linklet.links.fields import LinkEdit
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer()
_aliases = typer.Typer(help="Give a link more codes, or take one away.")
commands.add_typer(_aliases, name="alias")

_Code = Annotated[str, typer.Argument(help="Such as menu, or menu@go.example on another domain.")]


@commands.command()
def rename(
    context: typer.Context,
    link: options.OneLink,
    code: _Code,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Give a link a new code, and print its short URL. The old code stays as an alias."""
    with open_app(context) as app:
        renamed = app.editor.update(FIRST_ADMIN, link, LinkEdit.parse({"code": code}))
    print(as_json(renamed) if json else renamed.short_url)


@_aliases.command()
def add(
    context: typer.Context,
    link: options.OneLink,
    alias: _Code,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Give a link one more code, and print that code's short URL."""
    with open_app(context) as app:
        changed = app.editor.add_alias(FIRST_ADMIN, link, alias)
        short_url = app.address.short_url(app.address.code_or_short_url(normalise(alias)))
    print(as_json(changed) if json else short_url)


@_aliases.command()
def remove(
    context: typer.Context, link: options.OneLink, alias: _Code, config: ConfigOption = None
) -> None:
    """Take a code from a link. It answers 410 from now on."""
    with open_app(context) as app:
        app.editor.remove_alias(FIRST_ADMIN, link, alias)
