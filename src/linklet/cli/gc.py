"""gc"""

import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from queue import Empty, SimpleQueue
from typing import Annotated

import typer

from linklet.cli.context import ConfigOption, JsonOption, open_app, say
from linklet.cli.output import as_json
from linklet.collector import Collected

commands = typer.Typer()


@commands.command()
def gc(
    context: typer.Context,
    once: Annotated[bool, typer.Option("--once", help="Collect once, and exit.")] = False,
    trust_clock: Annotated[
        bool, typer.Option("--trust-clock", help="Delete by the clock even if it has jumped ahead.")
    ] = False,
    json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Delete expired links and erase old deleted ones, every gc_interval. The server does too."""

    def report(collected: Collected) -> None:
        if once or collected != Collected():
            text = f"Removed expired links: {collected.links}; unused URL parts: {collected.parts}"
            text += f"; erased from the trash: {collected.erased}" if collected.erased else ""
            print(as_json(asdict(collected)) if json else text, flush=True)

    with open_app(context) as app:
        if app.settings.seconds_to_keep_expired() is None:
            say("Expired links are kept for ever. Set keep_expired to have them removed.")
        if once or trust_clock:
            report(
                app.collector.collect(when=None if trust_clock else app.collector.checked_time())
            )
        if not once:
            app.collector.run(_stopped_by_signal(), report)


def _stopped_by_signal() -> Callable[[float], bool]:
    # A handler that set an Event would deadlock if the signal came while `wait` held its lock.
    stops: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: stops.put(received))

    def stopped_within(seconds: float) -> bool:
        with suppress(Empty):
            stops.put(stops.get(timeout=seconds))
        return not stops.empty()

    return stopped_within
