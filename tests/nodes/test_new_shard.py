import pytest
from bson import Int64

from linklet.store.mongo.database import SHARD_KEYS
from tests.nodes.load import Load
from tests.support.mongo import Cluster


@pytest.mark.long
def test_a_third_shard_added_under_load_loses_nothing(new_site, tmp_path):
    with Cluster(tmp_path / "cluster") as cluster:
        load = Load([new_site(store=cluster.address).start() for _ in range(2)])
        with load.running():
            load.go_on()
            cluster.add_shard("shard2")
            # The balancer would not move so little data. This is the top quarter of the hashes.
            for name, field in SHARD_KEYS.items():
                start = {field: Int64(2**62)}
                admin = cluster.database.client.admin
                admin.command("split", f"linklet.{name}", middle=start)
                admin.command("moveRange", f"linklet.{name}", min=start, toShard="shard2")
            load.go_on()
        load.check_that_nothing_is_lost()
        spread = cluster.spread("links")
        assert 0.15 < spread["shard2"] / sum(spread.values()) < 0.35
