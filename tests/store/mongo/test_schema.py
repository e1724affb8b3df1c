from contextlib import ExitStack, closing

import pytest

from linklet.base.errors import StoreError
from linklet.store.mongo import MongoStore
from linklet.store.mongo.database import SHARD_KEYS
from linklet.store.mongo.schema import FORMAT
from tests.store.records import add, add_many
from tests.store.threads import at_once
from tests.support.marks import long
from tests.support.mongo import Cluster


@pytest.fixture
def unused():
    """Gives the address and a handle of a database that does not exist yet."""
    with ExitStack() as databases:

        def one(deployment):
            client = deployment.database.client
            databases.callback(client.drop_database, "unused")
            return deployment.address.replace("/linklet", "/unused"), client.unused

        yield one


def contents(database):
    return {
        name: (list(database[name].find()), database[name].index_information())
        for name in database.list_collection_names()
    }


def sharded(cluster, name):
    collections = cluster.database.client.config.collections.find({"unsplittable": {"$ne": True}})
    names = {one["_id"].partition(".")[::2]: one["key"] for one in collections}
    return {collection: key for (database, collection), key in names.items() if database == name}


HASHED = {name: {field: "hashed"} for name, field in SHARD_KEYS.items()}


def test_a_newer_format_is_refused_untouched(mongod, unused):
    address, database = unused(mongod)
    database.site.insert_one({"_id": "linklet", "id": "abc", "format": FORMAT + 1})
    before = contents(database)
    with pytest.raises(StoreError, match=f"format {FORMAT + 1}, from a newer Linklet"):
        MongoStore(address)
    assert contents(database) == before


@pytest.mark.parametrize(
    "documents",
    [
        {"users": {"_id": 1, "name": "Ada"}},
        {"site": {"_id": 1, "theme": "dark"}, "links": {"_id": 1}},
        {"site": {"_id": "site", "theme": "dark"}},
    ],
)
def test_another_programs_database_is_refused_untouched(mongod, unused, documents):
    address, database = unused(mongod)
    for name, document in documents.items():
        database[name].insert_one(document)
    before = contents(database)
    with pytest.raises(StoreError, match="another program's"):
        MongoStore(address)
    assert contents(database) == before


@pytest.mark.parametrize("kind", ["mongod", long("cluster")])
def test_parallel_first_opens_make_one_site(request, unused, kind):
    deployment = request.getfixturevalue(kind)
    address, database = unused(deployment)

    def open_and_add(n):
        with closing(MongoStore(address)) as store:
            return store.site_id, store.is_new, add(store, f"link{n}").id

    site_ids, are_new, link_ids = zip(*at_once(6, open_and_add), strict=True)
    assert (len(set(site_ids)), sum(are_new), len(set(link_ids))) == (1, 1, 6)
    assert database.users.count_documents({}) == 1
    assert kind == "mongod" or sharded(deployment, "unused") == HASHED


def test_a_first_open_that_was_cut_short_is_finished_by_the_next(mongod, unused):
    address, database = unused(mongod)
    with mongod.server.refusing_writes(after=1), pytest.raises(StoreError):
        MongoStore(address)
    with closing(MongoStore(address)) as store:
        assert add(store)
    assert database.users.count_documents({}) == 1


@pytest.mark.long
def test_a_replica_sets_site_is_sharded_when_it_is_reached_through_a_mongos(tmp_path):
    with Cluster(tmp_path) as cluster:
        server = cluster.start_outsider("old")
        with closing(MongoStore(f"mongodb://{server.host}/linklet?replicaSet=old")) as store:
            site_id, links = store.site_id, add_many(store, 100)
        cluster.adopt("old", server)
        with closing(MongoStore(cluster.address)) as store:
            assert (store.site_id, store.is_new) == (site_id, False)
            assert sharded(cluster, "linklet") == HASHED
            assert [store.links.find(link.code) for link in links] == links
            assert add(store, "LINK7") is None
            assert add(store).id > links[-1].id
