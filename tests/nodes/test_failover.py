import pytest

from tests.nodes.load import Load
from tests.support.mongo import ReplicaSet
from tests.support.waiting import eventually


@pytest.mark.long
def test_losing_the_primary_under_load_loses_no_link_and_counts_each_visit_once(new_site, tmp_path):
    with ReplicaSet(tmp_path / "set") as members:
        # A counter that an election set back would give a code twice.
        load = Load([new_site(store=members.address, codes="base62").start() for _ in range(2)])
        with load.running():
            load.go_on()
            for _ in range(2):
                primary = eventually(members.primary, 90)
                with primary.killed():
                    eventually(members.primary, 90)
                    load.go_on()
                eventually(lambda primary=primary: primary.hello()["secondary"], 90)
        load.check_that_nothing_is_lost()
