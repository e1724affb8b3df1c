"""Open the store that the settings name."""

from pathlib import Path

from linklet.core.errors import InvalidInput
from linklet.store.protocols import Store
from linklet.store.sqlite import SqliteStore


def open_store(address: str, data_dir: Path) -> Store:
    """`address` is `sqlite` for the file in `data_dir`, or `sqlite:PATH`."""
    if address == "sqlite":
        return SqliteStore(data_dir / "linklet.db")
    if address.startswith("sqlite:"):
        path = address.removeprefix("sqlite:").removeprefix("//")
        return SqliteStore(Path(path).expanduser().absolute())
    raise InvalidInput("store: expected sqlite or sqlite:PATH.", "store")
