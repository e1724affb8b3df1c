"""Reports and bans."""

from linklet.models.posts import BanRecord, ReportRecord
from linklet.store.mongo.database import Database, guarded
from linklet.store.mongo.records import to_document, to_record


class MongoModeration:
    def __init__(self, db: Database) -> None:
        self._reports = db.reports
        self._bans = db.bans

    @guarded
    def add_report(self, report: ReportRecord) -> None:
        self._reports.replace_one({"_id": report.id}, to_document(report), upsert=True)

    @guarded
    def reports(self, limit: int) -> list[ReportRecord]:
        found = self._reports.find().sort("created_at").limit(limit)
        return [to_record(one, ReportRecord) for one in found]

    @guarded
    def remove_reports(self, link_id: int, comment_id: int) -> None:
        self._reports.delete_many({"link_id": link_id, "comment_id": comment_id})

    @guarded
    def reports_of(self, link_id: int, comment_id: int, limit: int) -> list[ReportRecord]:
        found = self._reports.find({"link_id": link_id, "comment_id": comment_id})
        return [to_record(one, ReportRecord) for one in found.sort("created_at").limit(limit)]

    @guarded
    def erase_quotes_of(self, poster_id: str) -> None:
        self._reports.update_many({"poster": poster_id}, {"$set": {"evidence": ""}})
        self._bans.update_one({"_id": poster_id}, {"$set": {"cause": ""}})

    @guarded
    def add_ban(self, ban: BanRecord) -> None:
        self._bans.replace_one({"_id": ban.client}, to_document(ban, "client"), upsert=True)

    @guarded
    def ban(self, poster_id: str) -> BanRecord | None:
        document = self._bans.find_one({"_id": poster_id})
        return to_record(document, BanRecord, "client") if document else None

    @guarded
    def unsettled_bans(self, before: float) -> list[BanRecord]:
        found = self._bans.find({"is_settled": False, "created_at": {"$lte": before}})
        return [to_record(one, BanRecord, "client") for one in found]

    @guarded
    def settle_ban(self, poster_id: str) -> bool:
        settled = self._bans.update_one({"_id": poster_id}, {"$set": {"is_settled": True}})
        return bool(settled.matched_count)

    @guarded
    def bans(self, limit: int) -> list[BanRecord]:
        found = self._bans.find().sort("created_at", -1).limit(limit)
        return [to_record(one, BanRecord, "client") for one in found]

    @guarded
    def remove_ban(self, client: str) -> bool:
        return bool(self._bans.delete_one({"_id": client}).deleted_count)
