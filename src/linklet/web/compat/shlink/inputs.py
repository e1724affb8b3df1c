"""What queries and bodies have in common. Their names are Shlink's, in camel case."""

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
"""A form's empty field arrives as empty text, and means none."""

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
    """With no fields, it is the query of a route that takes none."""

    # Shlink ignores what it does not know. Here a misspelt filter or limit must not go unseen.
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

    def page_number(self, usual_size: int | None = None) -> PageNumber:
        """A size of -1 or 0 asks for everything."""
        size = usual_size if self.items_per_page is None else max(self.items_per_page, 0)
        return PageNumber(self.page or 1, size or None)


class Dated(Paged):
    start_date: Blank[_Time] = None
    end_date: Blank[_Time] = None

    def bounds(self, zone: ZoneInfo) -> tuple[float | None, float | None]:
        """From, and before. Times are shown to the second, and the end's second is included."""
        start, end = (
            time.replace(tzinfo=time.tzinfo or zone).timestamp() // 1 if time else None
            for time in (self.start_date, self.end_date)
        )
        return start, None if end is None else end + 1
