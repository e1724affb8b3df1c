"""The bases of what pydantic checks or describes."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from linklet.core.errors import InvalidInput


class Model(BaseModel):
    # Most processes use few of the models, and building them all costs start-up time and memory.
    # A request's body must turn this off, or pydantic warns in the log at its first use.
    model_config = ConfigDict(defer_build=True)


class Fields(Model):
    """What a caller sends."""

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
