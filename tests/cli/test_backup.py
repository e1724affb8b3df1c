import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import apsw

from linklet import Linklet
from tests.support.site import visit
from tests.support.waiting import eventually


def test_a_backup_under_load_restores_what_was_acknowledged(new_site, store_address):
    site = new_site(store=store_address).start()
    site.shorten(code="hot")
    made, visits, done = [], [], threading.Event()

    def use():
        with site.connect() as connection:
            for number in count():
                made.append(site.shorten(f"https://example.com/{number}", code=f"n{number}"))
                visits.extend(visit(connection, "/hot") for _ in range(40))
                if done.is_set():
                    return

    with ThreadPoolExecutor(1) as pool:
        using = pool.submit(use)
        try:
            eventually(lambda: len(visits) > 600 or using.done())
            acknowledged, answered = list(made), len(visits)
            saved = site.run("backup", "-", stdin=b"").stdout
            assert "is sound" in site.run("check").stderr
        finally:
            done.set()
        using.result()

    other = new_site()
    assert b"is verified" in other.run("restore", "-", stdin=saved).stderr
    assert "is sound" in other.run("check").stderr
    with Linklet(**other.settings) as links:
        assert [links.expand(one["code"]) for one in acknowledged] == [
            one["url"] for one in acknowledged
        ]
        assert answered <= links.get("hot").visits <= len(visits)


def test_a_backup_can_be_checked_and_is_not_restored_over_its_site(cli):
    cli.links.shorten("https://example.com/", code="menu")
    assert "codes\t1" in cli.run("backup", "site.backup").stdout.splitlines()
    assert cli.run("check", "--backup", "site.backup").stderr.startswith("site.backup is sound.")
    assert "already has data (codes)" in cli.failure("restore", "site.backup")


def test_check_prints_each_fault_and_fails(cli):
    cli.links.shorten("https://example.com/", code="menu")
    database = apsw.Connection(str(cli.folder / "data/linklet.db"))
    database.execute("DELETE FROM codes")
    database.close()
    result = cli.run("check", check=False)
    assert result.stdout == "The link 'menu' has no code that leads to it.\n"
    assert (result.returncode, result.stderr[-30:]) == (1, " is damaged. Faults found: 1.\n")


def test_a_restore_or_copy_into_a_running_site_is_refused(new_site, store_address):
    old, running = new_site(), new_site(store=store_address).start()
    old.run("shorten", "example.com")
    old.run("backup", file := old.folder / "site.gz")
    address = store_address.replace("sqlite", f"sqlite:{running.settings['data_dir']}/linklet.db")
    for refused in (
        running.run("restore", file, check=False),
        old.run("copy", "--to", address, check=False),
    ):
        assert (refused.returncode, "A server is running" in refused.stderr) == (1, True)
    running.kill()
    running.run("restore", file)
