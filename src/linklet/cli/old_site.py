"""The flags of `import` that reach the old site: --from and --verify."""

import enum
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated

import typer

from linklet.app import App
from linklet.base.errors import InvalidInput, NotFound
from linklet.cli.context import complain, say
from linklet.cli.progress import counting_bar
from linklet.links.fields import LinkEdit
from linklet.models.account import FIRST_ADMIN
from linklet.transfer.import_report import counted

if TYPE_CHECKING:
    from linklet.transfer.remote_import import Download
    from linklet.transfer.verifying import Verdict, Verifier

TOKEN_VARIABLE = "LINKLET_IMPORT_TOKEN"


class Kind(enum.StrEnum):
    SHLINK = "shlink"
    YOURLS = "yourls"
    KUTT = "kutt"


From = Annotated[
    Kind | None,
    typer.Option(
        "--from",
        case_sensitive=False,
        help=f"Pull from a running site, whose URL is given for FILE. Set {TOKEN_VARIABLE}.",
    ),
]
Verify = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Then switch off each link that the old site does not redirect.",
    ),
]


@contextmanager
def downloaded(kind: Kind, address: str) -> Iterator["Download"]:
    from linklet.transfer.remote_import import download

    if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        raise InvalidInput(f"Put the old site's API key or signature in {TOKEN_VARIABLE}.")
    with ExitStack() as stack:
        with counting_bar("Fetching", None) as progress:
            items = stack.enter_context(download(kind, address, token, progress))
        yield items


def tell_missing(items: "Download") -> bool:
    if items.missing:
        missing = counted(items.missing, "link")
        complain(f"The old site counts {missing} that it never gave. Run this again, or export.")
    return bool(items.missing)


@contextmanager
def verifier_for(address: str) -> Iterator["Verifier"]:
    from linklet.transfer.old_site import OldSite
    from linklet.transfer.verifying import Verifier

    with TemporaryFile() as file:
        yield Verifier(OldSite(address), file)


def run_verifier(app: App, verifier: "Verifier", *, dry_run: bool) -> "Verdict":
    def switch_off(code: str) -> None:
        if not dry_run:
            # It may have been deleted since the import.
            with suppress(NotFound):
                app.editor.update(FIRST_ADMIN, code, LinkEdit.parse({"disabled": True}))
        say(f"{'Would switch' if dry_run else 'Switched'} off {code}.")

    say(f"Asking the old site for {counted(verifier.total, 'link')}.")
    with counting_bar("Verifying", verifier.total) as progress:
        return verifier.run(complain, switch_off, progress)
