from linklet.store.mongo.unique_keys import UniqueKeys
from tests.store.records import draft


def test_a_stale_entry_is_not_taken_once_its_link_has_come_back_to_it(store, mongod):
    first, second, stored, lost = draft("menu", id=1), draft("Menu", id=2), [], {}

    def keys(find_all):
        return UniqueKeys(mongod.database.folded_codes, lambda one: one.code.lower(), find_all)

    def find_all(codes):
        return [one for one in stored if one.code in codes]

    def find_all_and_be_overtaken(codes):
        found = find_all(codes)
        if first not in stored:
            stored.append(first)
            lost["first"] = keys(find_all).claim([first])
        return found

    # The first has tried, and was taken out again.
    keys(find_all).claim([first])
    stored.append(second)
    lost["second"] = keys(find_all_and_be_overtaken).claim([second])
    assert lost == {"first": set(), "second": {2}}
    assert keys(find_all).find(["menu"]) == {"menu": first}
