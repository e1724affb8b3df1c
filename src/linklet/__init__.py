"""A self-hosted URL shortener. The names below are the whole Python API."""

from linklet.core.aim import Preview, Rule, Side
from linklet.core.bulk import BulkItem, BulkReport
from linklet.core.checks import Checked
from linklet.core.errors import (
    CodesExhausted,
    Conflict,
    Gone,
    InvalidInput,
    LinkletError,
    NotFound,
    StoreError,
)
from linklet.core.importing import ImportedRow, ImportProblem, ImportReport
from linklet.core.link import Link
from linklet.core.ordering import key_between
from linklet.core.schemes import decode, encode
from linklet.core.trash import DeletedLink
from linklet.core.trial import Trial
from linklet.core.versions import Version
from linklet.core.webhooks import Webhook
from linklet.library import Linklet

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
