"""Read a password. A value on the command line would show in `ps` and in the shell's history."""

import sys
from typing import Annotated

import typer

from linklet.accounts.hashing import MAX_PASSWORD_LENGTH
from linklet.base.errors import InvalidInput

Password = Annotated[
    bool,
    typer.Option("--password", help="Ask for a password, or read it from standard input."),
]


def ask_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        # Enough bytes for one character too many, which is then refused.
        line = sys.stdin.buffer.readline(4 * (MAX_PASSWORD_LENGTH + 1)).decode()
    except UnicodeError:
        raise InvalidInput("The password is not UTF-8 text, or is too long.", "password") from None
    return line.removesuffix("\n").removesuffix("\r")


def link_password(context: typer.Context, is_asked: bool, item: str) -> str | None:
    if is_asked and item == "-":
        context.fail("--password reads standard input, so it cannot go with -.")
    return ask_password() if is_asked else None
