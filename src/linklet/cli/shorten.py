"""shorten, expand"""

from typing import Annotated

import typer

from linklet.base.errors import LinkletError
from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, open_app
from linklet.cli.items import one_by_one, run_on_items
from linklet.cli.output import as_json
from linklet.cli.passwords import Password, link_password
from linklet.links.shortener import Shortened
from linklet.models.account import FIRST_ADMIN

commands = typer.Typer()


@commands.command()
def shorten(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="The destination, or - to read one a line.")],
    code: Annotated[str | None, typer.Option(help="A custom code.")] = None,
    domain: Annotated[str | None, typer.Option(help="One of the site's other domains.")] = None,
    title: options.Title = None,
    tags: options.Tags = None,
    ttl: options.LinkTtl = None,
    expires_at: options.ExpiresAt = None,
    public: options.Public = None,
    mode: options.Opening = None,
    starts_at: options.StartsAt = None,
    max_visits: options.MaxVisits = None,
    confirm: options.Confirm = None,
    disabled: options.Disabled = None,
    fallback_url: options.FallbackUrl = None,
    password: Password = False,
    new: Annotated[bool, typer.Option("--new", help="Do not reuse an earlier link.")] = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Make a short link, and print it."""
    if code is not None and url == "-":
        context.fail("--code names one link, so it cannot go with -.")
    fields = options.given(
        code=code,
        title=title,
        tags=tags,
        ttl=ttl,
        expires_at=expires_at,
        public=public,
        mode=mode,
        domain=domain,
        starts_at=starts_at,
        max_visits=max_visits,
        confirm=confirm,
        disabled=disabled,
        fallback_url=fallback_url,
        password=link_password(context, password, url),
    )

    def line(result: Shortened | LinkletError) -> str | LinkletError:
        if isinstance(result, LinkletError):
            return result
        return as_json(result.link) if json else result.link.short_url

    with open_app(context) as app:

        def handle(urls: list[str]) -> list[str | LinkletError]:
            items = [{"url": url, "reuse": not new, **fields} for url in urls]
            return [line(result) for result in app.shortener.shorten_all(FIRST_ADMIN, items)]

        run_on_items(url, handle)


@commands.command()
def expand(
    context: typer.Context,
    link: options.LinkOrLines,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Print a link's destination. This counts no visit."""
    with open_app(context) as app:

        def handle(item: str) -> str:
            url = app.links.expand(item)
            return as_json({"url": url}) if json else url

        run_on_items(link, one_by_one(handle))
