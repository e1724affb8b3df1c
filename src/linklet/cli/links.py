"""list, show, edit, delete"""

import sys
from dataclasses import asdict
from itertools import islice
from typing import Annotated

import typer

from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.items import one_by_one, run_on_items
from linklet.cli.output import as_json, as_text, print_links
from linklet.cli.passwords import Password, link_password
from linklet.cli.steering import option_rows
from linklet.links.fields import LinkEdit
from linklet.models.account import FIRST_ADMIN
from linklet.models.link import Link
from linklet.models.redirect_options import OPTION_FIELDS

commands = typer.Typer()


@commands.command("list")
def list_links(
    context: typer.Context,
    query: options.Words = "",
    tag: options.WithTag = None,
    flagged: options.Flagged = False,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many.")] = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """List links, newest first."""
    with open_app(context) as app:
        every = app.links.every(FIRST_ADMIN, query, tag, flagged)
        links = islice(every, limit and min(limit, sys.maxsize))
        if json:
            for link in links:
                print(as_json(link))
        elif not app.links.page(FIRST_ADMIN, query, tag, limit=1, flagged=flagged).items:
            is_narrowed = query or tag or flagged
            say("No link matches." if is_narrowed else "No links yet. Try: linklet shorten URL")
        else:
            print_links(links)


@commands.command()
def show(
    context: typer.Context,
    link: options.LinkOrLines,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Print a link's fields and figures."""
    with open_app(context) as app:
        render = as_json if json or link == "-" else _details
        run_on_items(link, one_by_one(lambda code: render(app.links.get(FIRST_ADMIN, code))))


@commands.command()
def edit(
    context: typer.Context,
    link: options.LinkOrLines,
    url: Annotated[str | None, typer.Option(help="A new destination.")] = None,
    title: options.Title = None,
    tags: options.Tags = None,
    no_tags: Annotated[bool, typer.Option("--no-tags", help="Remove every tag.")] = False,
    ttl: options.LinkTtl = None,
    expires_at: options.ExpiresAt = None,
    no_expiry: Annotated[bool, typer.Option("--no-expiry", help="Never expire.")] = False,
    public: options.Public = None,
    mode: options.Opening = None,
    starts_at: options.StartsAt = None,
    max_visits: options.MaxVisits = None,
    confirm: options.Confirm = None,
    disabled: options.Disabled = None,
    fallback_url: options.FallbackUrl = None,
    password: Password = False,
    no_start: Annotated[bool, typer.Option("--no-start", help="Remove the start time.")] = False,
    no_limit: Annotated[
        bool, typer.Option("--no-limit", help="Remove the limit of visits.")
    ] = False,
    no_fallback: Annotated[
        bool, typer.Option("--no-fallback", help="Remove the fallback.")
    ] = False,
    no_password: Annotated[
        bool, typer.Option("--no-password", help="Remove the password.")
    ] = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Change a link. The tags that you give replace its tags."""
    if (no_tags and tags) or (no_expiry and (ttl or expires_at)):
        context.fail("A field cannot be both set and removed.")
    fields = options.given(
        url=url,
        title=title,
        tags=[] if no_tags else tags,
        ttl=ttl,
        expires_at=expires_at,
        public=public,
        mode=mode,
        starts_at=starts_at,
        max_visits=max_visits,
        confirm=confirm,
        disabled=disabled,
        fallback_url=fallback_url,
        password=link_password(context, password, link),
    )
    removals = {
        "starts_at": no_start,
        "max_visits": no_limit,
        "fallback_url": no_fallback,
        "password": no_password,
    }
    fields |= options.removed(context, filter(removals.get, removals), fields)
    if no_expiry:
        fields["expires_at"] = None
    if not fields:
        context.fail("Give something to change, such as --url.")
    changes = LinkEdit.parse(fields)
    with open_app(context) as app:

        def handle(code: str) -> str:
            edited = app.editor.update(FIRST_ADMIN, code, changes)
            return as_json(edited) if json else edited.short_url

        run_on_items(link, one_by_one(handle))


@commands.command()
def delete(
    context: typer.Context,
    link: options.LinkOrLines,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Move a link to the trash, and print its code."""
    with open_app(context) as app:

        def handle(item: str) -> str:
            code = app.links.delete(FIRST_ADMIN, item).code
            return as_json({"deleted": code}) if json else code

        run_on_items(link, one_by_one(handle))


def _details(link: Link) -> str:
    values = {name: value for name, value in asdict(link).items() if name not in OPTION_FIELDS}
    fields = [(name, as_text(value)) for name, value in values.items()] + option_rows(link)
    return "\n".join(f"{name:<12} {text}" for name, text in fields if text)
