"""The connection to MongoDB, and the translation of its errors."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import pymongo
from pymongo import database
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, ConfigurationError, PyMongoError

from linklet.core.errors import InvalidInput, StoreError

Document = dict[str, Any]
Database = database.Database[Document]

_DUPLICATE_KEY = 11000
_ANSWER_SECONDS = 2
_BULK_SECONDS = 60

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")


def connect(address: str) -> Database:
    try:
        client: pymongo.MongoClient[Document] = pymongo.MongoClient(
            address,
            appname="linklet",
            # What was acknowledged, and what was read, survives a change of primary.
            w="majority",
            journal=True,
            readConcernLevel="majority",
            readPreference="primary",
            serverSelectionTimeoutMS=_ANSWER_SECONDS * 1000,
            connectTimeoutMS=_ANSWER_SECONDS * 1000,
            socketTimeoutMS=_BULK_SECONDS * 1000,
        )
        return client.get_default_database("linklet")
    except (ConfigurationError, pymongo.errors.InvalidName, ValueError) as error:
        raise InvalidInput(f"store: not a usable MongoDB address: {error}", "store") from None


def guarded(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """Report the driver's failures as StoreError."""

    @wraps(method)
    def call(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return method(self, *args, **kwargs)
        except PyMongoError as error:
            # The driver appends its settings and a dump of the topology, or of every document.
            reason = str(error).split(", full error:")[0].split(" (configured timeouts")[0]
            raise StoreError(f"MongoDB failed: {reason.split(', Timeout:')[0]}.") from error

    return call


def prompt(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """For a small read that a request waits on: a server that hangs fails it within seconds."""

    @wraps(method)
    def call(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with pymongo.timeout(_ANSWER_SECONDS):
            return method(self, *args, **kwargs)

    return guarded(call)


def write_all(collection: Collection[Document], writes: Sequence[Any]) -> tuple[set[int], int]:
    """Run the writes in any order. Return those that met a duplicate key, and the count matched."""
    if not writes:
        return set(), 0
    try:
        return set(), collection.bulk_write(writes, ordered=False).matched_count
    except BulkWriteError as error:
        failures = error.details["writeErrors"]
        others = [failure for failure in failures if failure["code"] != _DUPLICATE_KEY]
        if others := others + error.details["writeConcernErrors"]:
            raise StoreError(f"MongoDB failed: {others[0]['errmsg']}.") from error
        return {failure["index"] for failure in failures}, error.details["nMatched"]
