"""/short-urls/{code}/redirect-rules"""

from contextlib import suppress
from itertools import chain

from fastapi import APIRouter
from pydantic import Field

from linklet.base.errors import Conflict
from linklet.links.fields import LinkEdit
from linklet.models.link import Link
from linklet.models.redirect_options import NO_OPTIONS
from linklet.transfer.shlink_rules import (
    MAX_SHOWN_RULES,
    Condition,
    ShlinkRule,
    from_shlink,
    to_shlink,
)
from linklet.web.compat.shlink.inputs import Input, OnDomain
from linklet.web.compat.shlink.naming import link_code
from linklet.web.compat.shlink.routing import Call, route

router = APIRouter()

_RETRIES = 5


class _Condition(Input):
    type: str
    match_key: str | None = None
    match_value: str | None = None


class _Rule(Input):
    long_url: str
    conditions: list[_Condition]
    # Ignored, but clients send back what they read. As in Shlink, the list's order decides.
    priority: int | None = None

    def as_value(self) -> ShlinkRule:
        conditions = (Condition(c.type, c.match_value, c.match_key) for c in self.conditions)
        return ShlinkRule(self.long_url, tuple(conditions))


class _Rules(Input):
    redirect_rules: list[_Rule] = Field(max_length=MAX_SHOWN_RULES)


@route(router, "GET", "/short-urls/{code}/redirect-rules")
def list_rules(call: Call) -> object:
    with link_code(call, call.query(OnDomain).domain) as code:
        return _shown(call.app.links.get(call.user, code))


@route(router, "POST", "/short-urls/{code}/redirect-rules")
def set_rules(call: Call) -> object:
    given = [rule.as_value() for rule in call.body(_Rules).redirect_rules]
    with link_code(call, call.query(OnDomain).domain) as code:
        # Retry on a conflict: each visit to a link with max_visits changes the link.
        for _ in range(_RETRIES):
            with suppress(Conflict):
                return _shown(_save(call, code, given))
        return _shown(_save(call, code, given))


def _save(call: Call, code: str, given: list[ShlinkRule]) -> Link:
    """Replace the link's rules, which `from_shlink` compares with the current ones.

    Raises Conflict if the link changes meanwhile, so that no rule that Shlink cannot express is
    lost unseen.
    """
    link = call.app.links.record(call.user, code)
    edit = LinkEdit.parse(
        {"rules": from_shlink(given, (link.extras.redirect_options or NO_OPTIONS).rules)}
    )
    return call.app.links.describe([call.app.editor.save(call.user, code, edit, seen=link)])[0]


def _shown(link: Link) -> object:
    rules = [
        {
            "longUrl": rule.url,
            "priority": priority,
            "conditions": [
                {"type": one.type, "matchKey": one.key, "matchValue": one.value}
                for one in rule.conditions
            ],
        }
        for priority, rule in enumerate(chain(*to_shlink(link.rules)), 1)
    ]
    return {"defaultLongUrl": link.url, "redirectRules": rules}
