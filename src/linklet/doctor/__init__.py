"""Find the usual mistakes in a site's set-up. It creates and changes nothing."""

from collections.abc import Iterator
from pathlib import Path

from linklet.base.errors import StoreError
from linklet.doctor.addresses import check_addresses
from linklet.doctor.counting import check_counting
from linklet.doctor.files import check_files
from linklet.doctor.findings import Finding
from linklet.doctor.visit import check_by_visit
from linklet.settings import Settings
from linklet.store.opening import peek

__all__ = ["Finding", "examine"]


def examine(settings: Settings, config: Path | None, *, is_online: bool) -> Iterator[Finding]:
    """`config` is the file that the settings came from."""
    yield from check_addresses(settings)
    yield from check_files(settings, config)
    try:
        location, site_id = peek(settings)
    except StoreError as error:
        yield Finding("problem", str(error), "Check store and data_dir, and who may use them.")
        return
    if site_id:
        yield Finding("ok", f"The store {location} answers.")
        yield check_counting(settings, site_id)
    else:
        yield Finding(
            "warning",
            f"There is no store at {location} yet.",
            "`linklet serve` creates it. If you expected one, use the server's user and settings.",
        )
    if is_online:
        yield from check_by_visit(settings, site_id)
