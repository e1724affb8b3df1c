"""Every metric, and Prometheus's text format. No label comes from a request."""

from collections.abc import Mapping
from typing import NamedTuple

from linklet.base.version import VERSION

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

OUTCOMES = ("redirected", "steered", "form", "not_found", "gone", "refused", "failed")
REDIRECTS = {one: f'linklet_redirects_total{{outcome="{one}"}}' for one in OUTCOMES}
CACHE_MISSES = "linklet_cache_misses_total"
VISITS_COUNTED = "linklet_visits_counted_total"
VISITS_DROPPED = "linklet_visits_dropped_total"
SPOOL_BYTES = "linklet_spool_bytes"
SPOOL_LIMIT = "linklet_spool_limit_bytes"
SPOOL_AGE = "linklet_spool_age_seconds"
DISK_FREE = "linklet_disk_free_bytes"
STORE_UP = "linklet_store_up"
COLLECTED_AT = "linklet_collector_last_run_timestamp_seconds"
WEBHOOK_BACKLOG = "linklet_webhook_backlog_messages"
BUILD = f'linklet_build_info{{version="{VERSION}"}}'

_REQUESTS = {one: f'linklet_requests_total{{status="{one}xx"}}' for one in (2, 3, 4, 5)}
_DURATION = "linklet_request_duration_seconds"
_BUCKETS = {
    float(bound): f'{_DURATION}_bucket{{le="{bound}"}}'
    for bound in ("0.005", "0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1", "2.5", "10", "+Inf")
}
_SUM, _COUNT = f"{_DURATION}_sum", f"{_DURATION}_count"


class Family(NamedTuple):
    name: str
    kind: str
    description: str
    labelled: tuple[str, ...] = ()


FAMILIES = (
    Family("linklet_redirects_total", "counter", "Requests for a code.", (*REDIRECTS.values(),)),
    Family(CACHE_MISSES, "counter", "Requests for a code that was not in the cache."),
    Family("linklet_requests_total", "counter", "All other requests.", (*_REQUESTS.values(),)),
    Family(_DURATION, "histogram", "The time of the others.", (*_BUCKETS.values(), _SUM, _COUNT)),
    Family(VISITS_COUNTED, "counter", "Visits, of people and bots, that reached the store."),
    Family(VISITS_DROPPED, "counter", "Visits and misses that the spool had no room for."),
    Family(SPOOL_BYTES, "gauge", "The disk that the spool takes."),
    Family(SPOOL_LIMIT, "gauge", "The disk that the spool may take."),
    Family(SPOOL_AGE, "gauge", "How long the oldest visit in the spool has waited."),
    Family(DISK_FREE, "gauge", "Free space on the disk of data_dir."),
    Family(STORE_UP, "gauge", "Whether the store answers."),
    Family(COLLECTED_AT, "gauge", "When this node's collector last finished a run."),
    Family(WEBHOOK_BACKLOG, "gauge", "Messages that wait for a webhook, on the whole site."),
    Family("linklet_build_info", "gauge", "The version of Linklet.", (BUILD,)),
)


def request_amounts(status: int, seconds: float) -> list[tuple[str, float]]:
    buckets = [(name, 1) for bound, name in _BUCKETS.items() if seconds <= bound]
    return [(_REQUESTS.get(status // 100, _REQUESTS[5]), 1), (_SUM, seconds), (_COUNT, 1), *buckets]


def exposition(values: Mapping[str, float]) -> str:
    """A count starts at 0, so that its first rise shows. A gauge with no value is left out."""
    lines = []
    for name, kind, description, labelled in FAMILIES:
        lines += [f"# HELP {name} {description}", f"# TYPE {name} {kind}"]
        lines += [
            f"{sample} {values.get(sample, 0):.15g}"
            for sample in labelled or [name]
            if sample in values or kind != "gauge"
        ]
    return "\n".join(lines) + "\n"
