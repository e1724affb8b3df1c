"""The base models of queries and request bodies. Field names are Shlink's, in camel case."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from linklet.base.errors import InvalidInput
from linklet.base.validation import Model
from linklet.models.link_query import PageNumber

T = TypeVar("T")

Blank = Annotated[T | None, BeforeValidator(lambda value: None if value == "" else value)]
"""An optional value. A form sends an empty field as empty text, which becomes None."""

Switch = Annotated[bool, BeforeValidator(lambda value: value or True)]
"""A query parameter that is on when it has no value."""


def _iso(text: object) -> datetime:
    try:
        # A + that was not escaped in a URL arrives as a space.
        written = str(text).replace(" ", "+") if "T" in str(text) else str(text)
        return datetime.fromisoformat(written)
    except ValueError:
        raise ValueError("expected a time such as 2030-01-31T18:00:00+00:00") from None


_Time = Annotated[datetime, BeforeValidator(_iso)]


class Input(Model):
    """The base of every input. Used directly, it checks that a route was given no parameters."""

    # Shlink ignores unknown fields. Linklet refuses them, so that a misspelt filter is noticed.
    model_config = ConfigDict(extra="forbid", frozen=True, alias_generator=to_camel)

    @classmethod
    def parse(cls, fields: object, noun: str) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InvalidInput.from_validation(error, noun) from None


class OnDomain(Input):
    domain: Blank[str] = None


class Paged(Input):
    page: Blank[Annotated[int, Field(ge=1, lt=2**31)]] = None
    items_per_page: Blank[Annotated[int, Field(ge=-1, lt=2**31)]] = None

    def page_number(self, default_size: int | None = None) -> PageNumber:
        """Return the page that is asked for. An itemsPerPage of -1 or 0 asks for everything."""
        size = default_size if self.items_per_page is None else max(self.items_per_page, 0)
        return PageNumber(self.page or 1, size or None)


class Dated(Paged):
    start_date: Blank[_Time] = None
    end_date: Blank[_Time] = None

    def bounds(self, zone: ZoneInfo) -> tuple[float | None, float | None]:
        """Return the range as timestamps, the end exclusive. It covers endDate's whole second."""
        start, end = (
            time.replace(tzinfo=time.tzinfo or zone).timestamp() // 1 if time else None
            for time in (self.start_date, self.end_date)
        )
        return start, None if end is None else end + 1


def parse_order(order_by: str, names: Collection[str]) -> tuple[str, bool]:
    """Split an orderBy such as `title-DESC` into its name and whether it is descending."""
    name, _, direction = order_by.partition("-")
    if name not in names or direction not in ("", "ASC", "DESC"):
        message = f"orderBy: expected {' or '.join(names)}, and then -ASC or -DESC."
        raise InvalidInput(message, "orderBy")
    return name, direction == "DESC"
