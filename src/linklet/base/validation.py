"""Base classes and field types for pydantic models."""

import math
from datetime import datetime, timedelta
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from linklet.base.errors import InvalidInput
from linklet.base.times import MAX_DURATION, parse_duration, to_millisecond


class Model(BaseModel):
    # Most processes use few of the models, and building them all costs start-up time and memory.
    # A request's body must turn this off, or pydantic warns in the log at its first use.
    model_config = ConfigDict(defer_build=True)


class Fields(Model):
    """The base of models for a caller's input, such as a request's body."""

    # An unknown field is refused, because one such as a password must never be ignored.
    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=False
    )

    @classmethod
    def parse(cls, fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InvalidInput.from_validation(error) from None


def _seconds(value: object) -> object:
    if isinstance(value, timedelta):
        return math.ceil(value.total_seconds())
    return parse_duration(value) if isinstance(value, str) else value


Duration = Annotated[int, Field(strict=True, ge=0, le=MAX_DURATION), BeforeValidator(_seconds)]


Lifetime = Annotated[int, Field(strict=True, gt=0, le=MAX_DURATION), BeforeValidator(_seconds)]


def expiry(ttl: int | None, expires_at: datetime | None, now: float) -> float | None:
    if ttl is not None and expires_at is not None:
        raise InvalidInput("Give either ttl or expires_at, not both.", "ttl")
    if ttl is not None:
        return to_millisecond(now + ttl)
    return None if expires_at is None else to_millisecond(expires_at.timestamp())
