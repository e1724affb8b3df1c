"""A self-hosted URL shortener. The names below are the whole Python API."""

from linklet.base.code_schemes import decode, encode
from linklet.base.errors import (
    CodesExhausted,
    Conflict,
    Gone,
    InvalidInput,
    LinkletError,
    NotFound,
    StoreError,
)
from linklet.base.ordering import key_between
from linklet.library import Linklet
from linklet.links.bulk.plans import BulkItem, BulkReport
from linklet.links.health import Checked
from linklet.links.versions import Version
from linklet.models.link import Link
from linklet.models.redirect_options import Preview, Rule, Side
from linklet.models.trash import DeletedLink
from linklet.models.webhooks import Webhook
from linklet.redirects.simulation import Trial
from linklet.transfer.import_report import ImportedRow, ImportProblem, ImportReport

__all__ = [
    "BulkItem",
    "BulkReport",
    "Checked",
    "CodesExhausted",
    "Conflict",
    "DeletedLink",
    "Gone",
    "ImportProblem",
    "ImportReport",
    "ImportedRow",
    "InvalidInput",
    "Link",
    "Linklet",
    "LinkletError",
    "NotFound",
    "Preview",
    "Rule",
    "Side",
    "StoreError",
    "Trial",
    "Version",
    "Webhook",
    "decode",
    "encode",
    "key_between",
]
