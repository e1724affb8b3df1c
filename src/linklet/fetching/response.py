"""The response to a request that the server has made."""

from collections.abc import Mapping
from dataclasses import dataclass

REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True)
class FetchResponse:
    """A response. `urls` has the requested URL, followed by the target of each redirect.

    Header names are in lower case, and the values of a repeated header are joined by commas. `body`
    is decompressed, and may be truncated.
    """

    urls: tuple[str, ...]
    status: int
    headers: Mapping[str, str]
    body: bytes = b""

    @property
    def has_content(self) -> bool:
        return 200 <= self.status < 300 and self.status not in (204, 205)

    @property
    def is_unavailable(self) -> bool:
        """Whether the server is busy or failing, so that the answer says nothing of the URL."""
        return self.status == 429 or self.status >= 500

    @property
    def retry_after(self) -> float | None:
        """The seconds that Retry-After asks for, which callers must cap. A date is ignored."""
        asked = self.headers.get("retry-after", "")
        return float(asked) if asked.isascii() and asked.isdigit() else None

    @property
    def media_type(self) -> str:
        return first_token(self.headers.get("content-type", ""))

    @property
    def is_html(self) -> bool:
        return self.media_type in ("text/html", "application/xhtml+xml")


def first_token(header: str) -> str:
    return header.partition(";")[0].partition(",")[0].strip().lower()
