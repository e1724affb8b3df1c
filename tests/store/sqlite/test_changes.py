from tests.store.records import add, edit


def flood(store, count):
    database = store._database
    database.atomically(lambda: [database.dialect.log_change(f"other{n}") for n in range(count)])


def test_a_feed_starts_now_and_reports_each_change_once(store):
    link = edit(store, add(store), title="Before the feed")
    feed = store.changes()
    assert feed.poll() == []
    edit(store, link, title="After")
    assert [feed.poll(), feed.poll()] == [["menu"], []]


def test_the_log_is_bounded_and_a_feed_that_fell_behind_it_says_so(store, raw):
    behind = store.changes()
    link = edit(store, add(store), title="Missed")
    just_in_time = store.changes()
    flood(store, 10_000)
    assert raw.execute("SELECT count(*) FROM changes").get == 10_000
    assert len(just_in_time.poll()) == 10_000
    assert behind.poll() is None
    edit(store, link, title="Heard")
    assert behind.poll() == ["menu"]


def test_a_cache_that_fell_behind_the_log_forgets_everything(app, clock):
    link = add(app.store)
    resolver = app.new_resolver()
    resolver.resolve("menu", clock.now)
    edit(app.store, link, url="https://example.org/")
    flood(app.store, 10_000)
    assert resolver.cached("menu", clock.now)
    resolver.follow_changes()
    assert resolver.cached("menu", clock.now) is None
