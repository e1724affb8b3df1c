"""steer, try"""

import re
import shlex
from typing import Annotated

import typer

from linklet.base.errors import InvalidInput, quoted
from linklet.cli import options
from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.output import as_json
from linklet.links.fields import LinkEdit
from linklet.links.targeting.rules import LISTS, conditions
from linklet.models.account import FIRST_ADMIN
from linklet.models.link import Link
from linklet.models.redirect_options import (
    CACHE_WARNING,
    NO_OPTIONS,
    OPTION_FIELDS,
    PERMANENT,
    Preview,
)
from linklet.redirects.simulation import SimulatedVisitor

commands = typer.Typer()

_CLEARABLE = sorted({*OPTION_FIELDS, "utm"})
_PREVIEW_PARTS = ("title", "description", "image")
_Part = Annotated[str | None, typer.Option(help="For chat apps. An empty one is removed.")]


@commands.command()
def steer(
    context: typer.Context,
    link: options.OneLink,
    forward_query: Annotated[bool | None, typer.Option(help="Pass on the query.")] = None,
    forward_path: Annotated[bool | None, typer.Option(help="Pass on the path.")] = None,
    template: Annotated[str | None, typer.Option(help="Such as example.com/issues/{1}")] = None,
    utm: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Such as source=newsletter.")
    ] = None,
    status: Annotated[
        int | None, typer.Option(metavar="301|302|307|308", help="Browsers cache 301 and 308.")
    ] = None,
    preview_title: _Part = None,
    preview_description: _Part = None,
    preview_image: _Part = None,
    rule: Annotated[
        list[str] | None, typer.Option(help="Such as 'system=ios country=DE,AT URL'. Repeat it.")
    ] = None,
    side: Annotated[
        list[str] | None, typer.Option(help="Such as 'weight=70 name=old URL'. Repeat it.")
    ] = None,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help=f"One of {', '.join(_CLEARABLE)}.")
    ] = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Set where and how a link redirects, and print that. Rules and sides replace the link's."""
    fields = options.given(
        forward_query=forward_query,
        forward_path=forward_path,
        template=template,
        utm=utm and _pairs(utm),
        redirect_status=status,
        rules=rule and [_terms(text) for text in rule],
        split=side and [_terms(text) for text in side],
    )
    preview = options.given(
        title=preview_title, description=preview_description, image=preview_image
    )
    if not set(clear or ()) <= set(_CLEARABLE):
        context.fail(f"--clear takes one of {', '.join(_CLEARABLE)}.")
    fields |= options.removed(context, clear or (), [*fields, "preview"] if preview else fields)
    with open_app(context) as app:
        shown = app.links.get(FIRST_ADMIN, link)
        if preview:
            old = shown.preview or Preview()
            fields["preview"] = {part: getattr(old, part) for part in _PREVIEW_PARTS} | preview
        if fields:
            shown = app.editor.update(FIRST_ADMIN, link, LinkEdit.parse(fields))
        if status in PERMANENT:
            say(CACHE_WARNING)
        rows = [("url", shown.url), *option_rows(shown)]
        print(as_json(shown) if json else "\n".join(f"{name:<12} {text}" for name, text in rows))


@commands.command("try")
def try_link(
    context: typer.Context,
    link: options.OneLink,
    device: Annotated[str, typer.Option(metavar="phone|tablet|desktop", help="Their device.")] = "",
    system: Annotated[str, typer.Option(help="Such as ios, android or windows.")] = "",
    language: Annotated[str, typer.Option(help="Such as de or pt-BR.")] = "",
    country: Annotated[str, typer.Option(help="Such as GB.")] = "",
    path: Annotated[str, typer.Option(help="What follows the code.")] = "",
    query: Annotated[str, typer.Option(help="What follows the question mark.")] = "",
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When they come.", show_default="now")
    ] = None,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Print where a described visitor would land, and say why. This counts no visit."""
    traits = {"device": device, "system": system, "language": language, "country": country}
    simulated = SimulatedVisitor.parse(traits | {"path": path, "query": query, "at": at})
    with open_app(context) as app:
        trial = app.rule_compiler.trial(FIRST_ADMIN, link, simulated)
        if json:
            print(as_json(trial))
        else:
            say("\n".join(trial.why))
            for one in trial.landings:
                print(f"{one.url}\t{one.side}\t{one.share:.0%}" if one.side else one.url)
    if not trial.landings:
        raise typer.Exit(1)


def option_rows(link: Link) -> list[tuple[str, str]]:
    """A name and a text for each part of the aim that is set."""
    forwarded = {"query": link.forward_query, "path": link.forward_path}
    is_usual = link.redirect_status == NO_OPTIONS.redirect_status
    rows = [
        ("forwards", ", ".join(name for name in forwarded if forwarded[name])),
        ("template", link.template or ""),
        ("status", "" if is_usual else str(link.redirect_status)),
    ]
    for number, rule in enumerate(link.rules, 1):
        rows.append((f"rule {number}", f"{rule.url} if {', and '.join(conditions(rule).values())}"))
    rows += [(f"side {one.name}", f"{one.url} with weight {one.weight}") for one in link.split]
    if link.preview:
        rows += [("preview", getattr(link.preview, part) or "") for part in _PREVIEW_PARTS]
    return [row for row in rows if row[1]]


def _terms(text: str) -> dict[str, object]:
    """NAME=VALUE words, quoted as in a shell, and then a URL."""
    *words, url = text.rsplit(None, 1) or [""]
    try:
        words = shlex.split("".join(words))
    except ValueError:
        raise InvalidInput(f"{quoted(text)} has a quote that is not closed.") from None
    fields: dict[str, object] = {}
    for name, value in _pairs(words).items():
        is_number = name == "weight" and re.fullmatch("[0-9]{1,9}", value)
        fields[name] = value.split(",") if name in LISTS else int(value) if is_number else value
    return fields | {"url": url}


def _pairs(words: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise InvalidInput(f"Expected NAME=VALUE, not {quoted(word)}.")
        if name in pairs:
            raise InvalidInput(f"{quoted(name)} is given twice.")
        pairs[name] = value
    return pairs
