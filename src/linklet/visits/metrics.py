"""The names of all metrics, and their output for Prometheus. No label comes from a request."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from linklet.base.version import VERSION

# prometheus_client is slow to import, so it is loaded only when metrics are asked for.
if TYPE_CHECKING:
    from prometheus_client import Metric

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
_LABEL = re.compile(r'(\w+)="([^"]*)"')


class _Family(NamedTuple):
    name: str
    kind: str
    description: str
    # The keys of the metric's samples in `Meters`. Empty if the metric's name is its only key.
    keys: tuple[str, ...] = ()


_FAMILIES = (
    _Family("linklet_redirects_total", "counter", "Requests for a code.", (*REDIRECTS.values(),)),
    _Family(CACHE_MISSES, "counter", "Requests for a code that was not in the cache."),
    _Family("linklet_requests_total", "counter", "All other requests.", (*_REQUESTS.values(),)),
    _Family(_DURATION, "histogram", "The time of the others.", (*_BUCKETS.values(), _SUM, _COUNT)),
    _Family(VISITS_COUNTED, "counter", "Visits, of people and bots, that reached the store."),
    _Family(VISITS_DROPPED, "counter", "Visits and misses that the spool had no room for."),
    _Family(SPOOL_BYTES, "gauge", "The disk that the spool takes."),
    _Family(SPOOL_LIMIT, "gauge", "The disk that the spool may take."),
    _Family(SPOOL_AGE, "gauge", "How long the oldest visit in the spool has waited."),
    _Family(DISK_FREE, "gauge", "Free space on the disk of data_dir."),
    _Family(STORE_UP, "gauge", "Whether the store answers."),
    _Family(COLLECTED_AT, "gauge", "When this node's collector last finished a run."),
    _Family(WEBHOOK_BACKLOG, "gauge", "Messages that wait for a webhook, on the whole site."),
    _Family("linklet_build_info", "gauge", "The version of Linklet.", (BUILD,)),
)


def request_amounts(status: int, seconds: float) -> list[tuple[str, float]]:
    """Return what one request, other than a redirect, adds to each sample."""
    buckets = [(name, 1) for bound, name in _BUCKETS.items() if seconds <= bound]
    return [(_REQUESTS.get(status // 100, _REQUESTS[5]), 1), (_SUM, seconds), (_COUNT, 1), *buckets]


class _Collector(NamedTuple):
    values: Mapping[str, float]

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client import Metric

        for name, kind, description, keys in _FAMILIES:
            metric = Metric(name.removesuffix("_total"), description, kind)
            for key in keys or [name]:
                # A counter starts at 0, so that its first rise shows. An unknown gauge is left out.
                if key in self.values or kind != "gauge":
                    labels = dict(_LABEL.findall(key))
                    metric.add_sample(key.partition("{")[0], labels, self.values.get(key, 0))
            yield metric


def exposition(values: Mapping[str, float]) -> str:
    """Return these samples in Prometheus's text format."""
    from prometheus_client import generate_latest

    return generate_latest(_Collector(values)).decode()
