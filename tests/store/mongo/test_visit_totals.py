from itertools import count

import pytest

from linklet.base.errors import StoreError
from linklet.models.visit_totals import SITE
from tests.store.records import add, one_more_visit, remove
from tests.visits.traffic import crowd, group_stats, link_stats, named, visit_log


def test_a_link_deleted_during_its_first_count_leaves_no_ledger(store, other_store):
    link = add(store)

    def delete_meanwhile(totals):
        one_more_visit(totals)
        remove(other_store, link)

    store.visit_totals.apply("batch", [link.id], delete_meanwhile)
    assert store.visit_totals.get([link.id]) == {}


def test_a_ledger_too_large_for_a_document_is_a_store_error(store):
    with pytest.raises(StoreError):
        store.visit_totals.apply(
            "batch", [SITE], lambda one: setattr(one, "pending", bytes(17 << 20))
        )


def test_a_batch_cut_short_after_any_write_counts_once(app, mongod):
    for step in count():
        link = add(app.store, f"link{step}", tags=(f"tag{step}",))
        hits, was_cut = crowd(link, 600, referrer=link.code), False
        with mongod.server.refusing_writes(after=step):
            try:
                app.counting.count_hits(link.code, hits)
            except StoreError:
                was_cut = True
        app.counting.count_hits(link.code, hits)
        app.store.visit_totals.finish(link.code)
        for stats in (link_stats(app, link.code), group_stats(app, f"tag{step}")):
            assert (stats.visits, stats.visitors) == (600, 600)
            assert named(stats.referrers) == {link.code: 600}
        assert len(visit_log(app, link.code)) == 600
        assert group_stats(app).visits == 600 * (step + 1)
        if not was_cut:
            break
    assert step > 5
