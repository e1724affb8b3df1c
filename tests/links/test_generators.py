from string import ascii_letters, digits

import pytest

from linklet.base.code_schemes import decode, encode, generated_numbers, hash_code
from linklet.base.errors import CodesExhausted, Conflict, Gone, InvalidInput, NotFound
from linklet.links.codes.generators import code_generator
from tests.store.records import draft
from tests.store.threads import at_once
from tests.support.cast import ADMIN, OTHER_URL, OUTSIDER, OWNER, SITE, URL, listed, shorten

KEYS = list(ascii_letters + digits)
COUNTED = ["base57", "base62", "base62-letters", "shortest"]


def make(app, count, **fields):
    """The codes of that many new links, made in one batch."""
    results = app.shortener.shorten_all(OWNER, [{"url": URL, "reuse": False, **fields}] * count)
    return [result.link.code for result in results]


def test_each_scheme_counts_from_its_start_and_goes_on_after_a_change_of_scheme(open_app):
    def next_codes():
        return [code for scheme in COUNTED for code in make(open_app(codes=scheme), 1)]

    codes = [*next_codes(), *make(open_app(), 1), *make(open_app(codes="hash"), 1), *next_codes()]
    assert codes[:4] == ["32", "000001", "aaaaab", "a"]
    assert codes[6:] == ["33", "000002", "aaaaac", "b"]
    app = open_app()
    assert [app.links.expand(code) for code in codes] == [URL] * 10


def test_the_codes_of_an_earlier_scheme_are_passed_over(open_app):
    earlier = make(open_app(codes="base62", code_length=1), 12)
    assert earlier[-3:] == ["a", "b", "c"]
    assert make(open_app(codes="shortest"), 2) == ["d", "e"]


@pytest.mark.parametrize("scheme", ["base62-letters", "shortest"])
def test_reserved_taken_and_deleted_codes_are_passed_over(open_app, scheme):
    app = open_app(codes=scheme, code_length=3)
    app.store.counters.take(scheme, decode("apg", scheme), generated_numbers(scheme, 3))
    shorten(app, OTHER_URL, code="apj")
    app.links.delete(OWNER, shorten(app, code="apk").code)
    assert make(app, 3) == ["aph", "apl", "apm"]
    assert app.links.expand("apj") == OTHER_URL


@pytest.mark.parametrize("scheme", ["base62", "shortest"])
def test_passing_over_taken_codes_leaves_no_gap_for_the_next_process(open_app, scheme):
    taken = [1, 2, 3, 4, 7, 8, 11]
    custom = [{"url": URL, "code": encode(number, scheme)} for number in taken]
    open_app().shortener.shorten_all(OWNER, custom)
    codes = []
    for _ in range(5):
        with open_app(codes=scheme) as app:
            codes += make(app, 1)
    assert [decode(code, scheme) for code in codes] == [5, 6, 9, 10, 12]


def test_a_refused_link_uses_no_code(open_app):
    app = open_app(codes="shortest")
    items = [{"url": url} for url in (f"{SITE}/a", "not a url", URL, URL)]
    looping, invalid, new, reused = app.shortener.shorten_all(OWNER, items)
    assert [type(looping), type(invalid)] == [InvalidInput] * 2
    assert new.link.code == reused.link.code == "b"
    assert make(open_app(codes="shortest"), 2) == ["a", "c"]


@pytest.mark.parametrize(("scheme", "size"), [("base62", 61), ("shortest", 62), ("hash", 62)])
def test_a_full_space_says_so_and_a_greater_length_ends_it(open_app, scheme, size):
    app = open_app(codes=scheme, code_length=1)
    first = shorten(app)
    assert len({first.code, *make(app, size - 1)}) == size
    with pytest.raises(CodesExhausted, match="full at code_length 1"):
        shorten(app, OTHER_URL)
    assert shorten(app).code == first.code
    assert shorten(app, code="menu").code == "menu"
    assert len(shorten(open_app(codes=scheme, code_length=2), OTHER_URL).code) == 2


def test_a_batch_gets_the_last_codes_and_a_refusal_for_the_rest(open_app):
    app = open_app(codes="shortest", code_length=1)
    results = app.shortener.shorten_all(OWNER, [{"url": f"{URL}/{n}"} for n in range(64)])
    assert [result.link.code for result in results[:62]] == KEYS
    assert [type(result) for result in results[62:]] == [CodesExhausted] * 2


@pytest.mark.parametrize("scheme", ["base57", "hash"])
def test_parallel_creates_on_two_nodes_never_share_a_code(open_app, scheme):
    apps = [open_app(codes=scheme) for _ in range(2)]
    made = at_once(8, lambda n: [code for _ in range(5) for code in make(apps[n % 2], 2)])
    assert len({code for codes in made for code in codes}) == 80 == len(listed(apps[0]))


def test_shortest_hands_out_freed_keys_earliest_first_and_then_new_ones(open_app, clock):
    app = open_app(codes="shortest")
    assert make(app, 64) == [*KEYS, "aa", "ab"]
    for code in ("aa", "0", "B", "z"):
        app.links.delete(OWNER, code)
    clock.now += 60
    assert make(app, 1) + make(open_app(codes="shortest"), 4) == ["z", "B", "0", "aa", "ac"]


def test_a_deleted_key_rests_for_a_minute(open_app, clock):
    app = open_app(codes="shortest")
    app.links.delete(OWNER, shorten(app).code)
    clock.now += 59.999
    assert make(app, 1) == ["b"]
    with pytest.raises(Gone):
        app.links.expand("a")
    with pytest.raises(Conflict):
        shorten(app, user=OUTSIDER, code="a")
    clock.now += 0.002
    with pytest.raises(NotFound):
        app.links.expand("a")
    assert make(app, 1) == ["a"]


def test_an_expired_key_is_free_once_it_is_collected_even_in_a_full_space(open_app, clock):
    app = open_app(codes="shortest", code_length=1)
    make(app, 2), make(app, 1, ttl=5), make(app, 59)
    clock.now += 5
    with pytest.raises(CodesExhausted):
        shorten(app)
    app.collector.collect()
    assert shorten(app).code == "c"


def test_a_freed_key_that_is_now_too_long_is_not_handed_out(open_app, clock):
    app = open_app(codes="shortest")
    app.links.delete(OWNER, make(app, 63)[-1])
    clock.now += 60
    with pytest.raises(CodesExhausted):
        shorten(open_app(codes="shortest", code_length=1))


def test_only_shortest_frees_a_key_and_only_one_that_it_made(open_app, clock):
    shortest, other = open_app(codes="shortest"), open_app(codes="base62-letters", code_length=1)
    for link in (shorten(shortest, code="a"), shorten(shortest)):
        shortest.links.delete(OWNER, link.code)
    clock.now += 60
    with pytest.raises(Gone):
        other.links.expand("b")
    assert make(other, 1) == ["c"]
    assert make(shortest, 2) == ["b", "d"]


def test_shortest_stays_unique_and_dense_under_parallel_creates(open_app, clock):
    apps = [open_app(codes="shortest") for _ in range(2)]
    make(apps[0], 10, ttl=1), make(apps[0], 2)
    clock.now += 1
    apps[0].collector.collect()
    made = at_once(
        10,
        lambda n: {
            shorten(apps[n % 2], url).code: url for url in (f"{URL}/{n}/{i}" for i in range(5))
        },
    )
    urls = {code: url for each in made for code, url in each.items()}
    assert urls.keys() == set(KEYS[:10] + KEYS[12:52])
    assert {code: apps[1].links.expand(code) for code in urls} == urls


def test_a_key_whose_claim_lost_is_free_for_every_node_even_behind_a_later_one(open_app, clock):
    app = open_app(codes="shortest")
    loser = code_generator("shortest", 6, open_app().store, clock)
    claims = loser.propose([draft(""), draft("")], 0)
    assert make(app, 1) == ["c"]
    shorten(app, OTHER_URL, code="b")
    loser.take_back(claims)
    assert sorted(listed(app)) == ["b", "c"]
    with pytest.raises(NotFound):
        app.links.expand("a")
    assert make(app, 2) == ["a", "d"]


def test_a_reused_code_inherits_nothing(open_app, clock):
    app = open_app(codes="shortest", split_urls=True)
    resolver = app.new_resolver()
    shorten(app, title="Old", tags=["old"], public=True, ttl=5)
    old = resolver.resolve("a", clock.now)
    clock.now += 5
    app.collector.collect()
    new = shorten(app, OTHER_URL, user=OUTSIDER)
    assert new == app.links.get(ADMIN, "a")
    assert (new.title, new.tags, new.public, new.expires_at) == (None, [], False, None)
    assert listed(app, OWNER) == listed(app, query="old") == listed(app, tag="old") == []
    assert resolver.cached("a", clock.now) is None
    route = resolver.resolve("a", clock.now)
    # Figures hang on the id.
    assert (route.url, route.link_id > old.link_id) == (OTHER_URL, True)


def test_a_reused_code_has_neither_the_shares_nor_the_url_of_its_last_link(open_app, clock):
    app = open_app(codes="shortest", default_ttl=5)
    shorten(app)
    assert shorten(app).shares == 1
    clock.now += 5
    app.collector.collect()
    assert shorten(app, OTHER_URL).code == "a"
    assert app.links.get(OWNER, "a").shares == 0
    assert shorten(app).code == "b"


def test_a_hash_code_is_the_same_on_any_site(open_app, tmp_path):
    apps = [open_app(codes="hash"), open_app(codes="hash", store=f"sqlite:{tmp_path}/other.db")]
    shorten(apps[0], OTHER_URL)
    assert [shorten(app).code for app in apps] == [hash_code(URL, 0, 6)] * 2


def test_a_hash_collision_probes_on_and_never_overwrites(open_app):
    app = open_app(codes="hash")
    probes = [hash_code(URL, probe, 6) for probe in range(3)]
    shorten(app, OTHER_URL, code=probes[0])
    assert shorten(app).code == shorten(app).code == probes[1]
    app.links.delete(OWNER, probes[1])
    assert shorten(app).code == probes[2]
    assert app.links.expand(probes[0]) == OTHER_URL


def test_one_url_can_have_any_number_of_hash_codes(open_app):
    assert len(set(make(open_app(codes="hash"), 200))) == 200


def test_a_hash_that_spells_a_reserved_word_is_passed_over(open_app):
    url = "https://example.com/244219"
    assert hash_code(url, 0, 3) == "api"
    assert shorten(open_app(codes="hash", code_length=3), url).code == hash_code(url, 1, 3)


@pytest.mark.parametrize("scheme", ["base62-letters", "shortest"])
def test_a_dense_code_is_not_found_in_another_case(open_app, scheme):
    app = open_app(codes=scheme)
    code = shorten(app).code
    assert app.links.expand(f"{code}.") == URL
    with pytest.raises(NotFound):
        app.links.expand(code.upper())


def test_no_code_is_the_path_of_the_base_url(open_app):
    app = open_app(codes="shortest", base_url="https://example.com/b")
    assert [shorten(app, reuse=False).code for _ in range(2)] == ["a", "c"]
    with pytest.raises(InvalidInput, match="'b' is reserved"):
        shorten(app, code="b")
