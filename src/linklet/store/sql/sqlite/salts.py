"""Each day's salt, in a file beside the database.

As a row, a deleted salt would linger in free pages and the WAL, and be in every backup.
"""

import secrets
from contextlib import suppress
from pathlib import Path

from linklet.base.errors import StoreError


class FileSalts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def settle(self, day: int, proposal: bytes) -> bytes:
        path = self._folder / str(day)
        try:
            if not path.exists():
                self._folder.mkdir(mode=0o700, exist_ok=True)
                # A hard link appears whole, and only for the first process that makes it.
                draft = self._folder / f"{day}.{secrets.token_hex(4)}"
                try:
                    draft.write_bytes(proposal)
                    with suppress(FileExistsError):
                        path.hardlink_to(draft)
                finally:
                    draft.unlink(missing_ok=True)
            return path.read_bytes() or proposal
        except OSError as error:
            raise self._failure(error) from error

    def keep_only(self, day: int) -> None:
        try:
            for path in self._folder.glob("*"):
                if path.stem.isdecimal() and int(path.stem) not in (day, day + 1):
                    path.unlink(missing_ok=True)
        except OSError as error:
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> StoreError:
        return StoreError(f"Cannot keep the visitors' salt in {self._folder}: {error.strerror}.")
