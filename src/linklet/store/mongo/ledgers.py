"""Ledgers, changed exactly once with no transaction.

A ledger is replaced only if its version is unchanged, and the same write notes the batch in it.
`batches` lists those that are unfinished; a note of any other batch is dropped on the next write.
"""

from collections.abc import Callable, Collection

from pymongo import InsertOne, ReplaceOne
from pymongo.read_concern import ReadConcern

from linklet.core.ledger import Ledger
from linklet.store.mongo.database import Database, Document, guarded, write_all

_SCOPES_PER_WRITE = 2000


class MongoLedgers:
    def __init__(self, db: Database) -> None:
        self._ledgers = db.ledgers
        self._links = db.links
        # A majority read can lag just after an election, and must not hide an unfinished batch.
        self._batches = db.batches.with_options(read_concern=ReadConcern("local"))

    @guarded
    def get(self, scopes: Collection[int]) -> dict[int, Ledger]:
        return {scope: _ledger(document) for scope, document in self._read(scopes).items()}

    @guarded
    def apply(self, batch: str, scopes: Collection[int], change: Callable[[Ledger], None]) -> None:
        self._batches.replace_one({"_id": batch}, {}, upsert=True)
        ordered = sorted(scopes, reverse=True)
        for start in range(0, len(ordered), _SCOPES_PER_WRITE):
            while not self._try(batch, ordered[start : start + _SCOPES_PER_WRITE], change):
                pass

    @guarded
    def finish(self, batch: str) -> None:
        self._batches.delete_one({"_id": batch})

    def _try(self, batch: str, scopes: list[int], change: Callable[[Ledger], None]) -> bool:
        """Whether every ledger now has the batch. False if another node wrote one meanwhile."""
        documents = self._read(scopes)
        # Read after the ledgers, so that it has every unfinished batch that they note.
        unfinished = {document["_id"] for document in self._batches.find()}
        inserts, replacements = [], []
        for scope in self._existing([scope for scope in scopes if scope not in documents]):
            ledger = Ledger(scope)
            change(ledger)
            inserts.append(InsertOne(_document(ledger, 0, [batch])))
        for scope, old in documents.items():
            if batch not in old["batches"]:
                ledger = _ledger(old)
                change(ledger)
                batches = [*unfinished.intersection(old["batches"]), batch]
                new = _document(ledger, old["version"] + 1, batches)
                replacements.append(ReplaceOne({"_id": scope, "version": old["version"]}, new))
        clashes, matched = write_all(self._ledgers, [*inserts, *replacements])
        return not clashes and matched == len(replacements)

    def _read(self, scopes: Collection[int]) -> dict[int, Document]:
        documents = self._ledgers.find({"_id": {"$in": list(scopes)}})
        return {int(document["_id"]): document for document in documents}

    def _existing(self, scopes: list[int]) -> list[int]:
        return self._links.distinct("id", {"id": {"$in": scopes}}) if scopes else []


def _document(ledger: Ledger, version: int, batches: list[str]) -> Document:
    figures = {"visits": ledger.visits, "bots": ledger.bots, "shares": ledger.shares}
    return {"_id": ledger.scope, "version": version, "batches": batches, **figures}


def _ledger(document: Document) -> Ledger:
    return Ledger(int(document["_id"]), document["visits"], document["bots"], document["shares"])
