"""The base of what pydantic checks or describes."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Most processes use few of the models, and building them all costs start-up time and memory.
    # A request's body must turn this off, or pydantic warns in the log at its first use.
    model_config = ConfigDict(defer_build=True)
