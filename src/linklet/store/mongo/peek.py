"""Look at a store without creating or migrating it."""

from linklet.store.mongo.database import Database, connect, guarded, location
from linklet.store.mongo.schema import SITE, refuse_newer


def peek(address: str) -> tuple[str, str | None]:
    db = connect(address)
    with db.client:
        return location(address, db), _site_id(db)


@guarded
def _site_id(db: Database) -> str | None:
    if (site := db.site.find_one(SITE)) is None:
        return None
    refuse_newer(db, site)
    return str(site["id"])
