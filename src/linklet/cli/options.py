"""The arguments and options that several commands share."""

from collections.abc import Container, Iterable
from typing import Annotated

import typer

from linklet.base.choices import Mode
from linklet.base.errors import InvalidInput
from linklet.base.times import parse_duration
from linklet.links.fields import NEVER


def _check_duration(text: str | None) -> str | None:
    try:
        if text is not None:
            parse_duration(text)
    except InvalidInput as error:
        raise typer.BadParameter(str(error)) from None
    return text


OneLink = Annotated[str, typer.Argument(help="A short URL or a code.")]
LinkOrLines = Annotated[str, typer.Argument(help="A short URL or a code, or - to read one a line.")]

Words = Annotated[str, typer.Argument(help="Words in a code, URL, title, tag or comment.")]
WithTag = Annotated[str | None, typer.Option(help="Only links with this tag.")]
Flagged = Annotated[bool, typer.Option("--flagged", help="Only dead or failing ones.")]

Title = Annotated[str | None, typer.Option(help="A title.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag. Repeat it for more.")]
Ttl = Annotated[
    str | None, typer.Option(metavar="90s|12h|30d", help="A lifetime.", callback=_check_duration)
]
LinkTtl = Annotated[
    str | None,
    typer.Option(
        metavar="90s|12h|30d|never",
        help="A lifetime.",
        callback=lambda text: text if (text or "").lower() == NEVER else _check_duration(text),
    ),
]
Confirm = Annotated[
    bool | None,
    typer.Option(
        "--confirm/--no-confirm",
        help='Whether visitors must press "Open the link".',
        show_default="for a one-time link",
    ),
]
ExpiresAt = Annotated[
    str | None, typer.Option(metavar="TIME", help="An expiry, such as 2030-01-31T18:00:00Z.")
]
Public = Annotated[
    bool | None, typer.Option("--public/--unlisted", help="Whether strangers may discover it.")
]
Opening = Annotated[
    Mode | None, typer.Option(help="Whether visitors land at the destination or in the panel.")
]
StartsAt = Annotated[str | None, typer.Option(metavar="TIME", help="When it starts to redirect.")]
MaxVisits = Annotated[int | None, typer.Option(metavar="N", help="1 makes a one-time link.")]
Disabled = Annotated[bool | None, typer.Option("--disabled/--enabled", help="Switch it off or on.")]
FallbackUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="Where visitors go once it has ended.")
]


def given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def removed(
    context: typer.Context, names: Iterable[str], assigned: Container[str]
) -> dict[str, None]:
    """The edit that removes these fields. It is a usage error if one of them is also set."""
    removals = dict.fromkeys(names)
    if any(name in assigned for name in removals):
        context.fail("A field cannot be both set and removed.")
    return removals
