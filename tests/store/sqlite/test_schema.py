import subprocess
import sys
from contextlib import ExitStack, closing

import apsw
import pytest

from linklet.base.errors import StoreError
from linklet.store.sql.sqlite import SqliteStore
from linklet.store.sql.sqlite.schema import FORMAT

OPEN_ON_CUE = """
import pathlib, sys
from linklet.store.sql.sqlite import SqliteStore
print(flush=True)
sys.stdin.read()
store = SqliteStore(pathlib.Path(sys.argv[1]))
print(store.site_id, store.is_new)
"""


def run_sql(path, sql):
    with closing(apsw.Connection(str(path))) as connection:
        connection.execute(sql)


def assert_refused_untouched(path, reason):
    before = path.read_bytes()
    with pytest.raises(StoreError, match=reason) as refusal:
        SqliteStore(path)
    assert str(path) in str(refusal.value)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_newer_file_is_refused_untouched(path):
    SqliteStore(path).close()
    run_sql(path, f"PRAGMA user_version = {FORMAT + 1}")
    assert_refused_untouched(path, "from a newer Linklet")


@pytest.mark.parametrize("version", [0, FORMAT, 99])
def test_another_programs_database_is_refused_untouched(path, version):
    run_sql(path, f"CREATE TABLE links (url); PRAGMA user_version = {version}")
    assert_refused_untouched(path, "another program's database")


def test_a_file_that_is_no_database_is_refused_untouched(path):
    path.write_text("Dear diary,\n" * 100)
    assert_refused_untouched(path, "not a database")


def test_a_folder_that_cannot_be_made_is_named(path):
    path.touch()
    with pytest.raises(StoreError, match=r"Cannot create the store .*links\.db"):
        SqliteStore(path / "below" / "linklet.db")


def test_a_new_store_is_private(app):
    folder = app.settings.data_dir
    assert folder.stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in folder.glob("linklet.db*")} == {0o600}


def test_a_store_at_another_path_is_another_site(store, open_app, path):
    other = open_app(store=f"sqlite:{path}").store
    assert other.location == str(path)
    assert other.site_id != store.site_id


def test_processes_that_open_a_new_file_together_create_it_once(path):
    command = [sys.executable, "-c", OPEN_ON_CUE, path]
    with ExitStack() as stack:
        children = [
            stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
            for _ in range(4)
        ]
        for child in children:
            child.stdout.readline()
        for child in children:
            child.stdin.close()
        site_ids, were_new = zip(*(child.stdout.read().split() for child in children), strict=True)
    assert len(set(site_ids)) == 1
    assert sorted(were_new) == ["False", "False", "False", "True"]
