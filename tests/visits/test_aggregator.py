import inspect
import sys
import threading
from itertools import count

from linklet.models.account import FIRST_ADMIN
from tests.store.records import add, remove
from tests.store.threads import at_once
from tests.support.waiting import eventually


class Crash(BaseException):
    pass


def crashes_at(step, work, module="linklet.visits.", function=None):
    """Run `work`, and stop it at its `step`th call or return in the code for visits."""
    steps = count()

    def watch(frame, event, _):
        if (
            event in ("call", "return")
            and frame.f_globals.get("__name__", "").startswith(module)
            and function in (None, frame.f_code.co_name)
            and not frame.f_code.co_flags & inspect.CO_GENERATOR
            and next(steps) == step
        ):
            raise Crash

    sys.setprofile(watch)
    try:
        work()
    except Crash:
        return True
    finally:
        sys.setprofile(None)
    return False


def test_people_and_bots_are_counted_apart_for_each_link(app, new_worker, counted):
    add(app.store, "other")
    first, second = new_worker(), new_worker()
    first.visit(times=3)
    second.visit(times=2)
    second.visit(agent="curl/8.5.0")
    first.visit("other")
    assert (counted("menu"), counted("other")) == ((5, 1), (1, 0))


def test_each_drain_adds_only_what_is_new(worker, counted):
    assert counted() == (0, 0)
    worker.visit(times=2)
    assert counted() == counted() == (2, 0)
    worker.visit()
    assert counted() == (3, 0)


def test_a_drain_interrupted_at_any_step_counts_each_visit_once(app, new_worker, counted):
    running = new_worker()
    for step in count():
        stopped = new_worker()
        stopped.visit(agent="curl/8.5.0")
        stopped.close()
        running.visit()
        crashed = crashes_at(step, app.aggregator.drain)
        running.visit()
        assert counted() == (2 * (step + 1), step + 1), f"after a crash at step {step}"
        if not crashed:
            break
    assert step > 20


def test_visits_wait_while_the_store_is_down(worker, open_app, counted, caplog):
    worker.visit(times=3)
    down = open_app()
    down.store.close()
    down.aggregator.drain()
    assert "Visits wait in the spool" in caplog.text
    worker.visit()
    assert counted() == (4, 0)


def test_aggregators_that_race_each_other_and_the_writers_count_once(new_worker, open_app, counted):
    apps = [open_app() for _ in range(4)]
    workers = [new_worker(app) for app in apps]

    def visit_and_aggregate(n):
        for _ in range(5):
            workers[n].visit(times=100)
            apps[n].aggregator.drain()

    at_once(4, visit_and_aggregate)
    assert counted() == (2000, 0)


def test_visits_to_a_deleted_link_do_not_pass_to_its_successor(app, worker, counted):
    worker.visit(times=3)
    add(app.store, "menu", replaces=remove(app.store, app.store.links.find("menu")))
    worker.visit()
    assert counted() == (1, 0)


def test_another_store_in_the_same_folder_leaves_the_spool_alone(
    worker, open_app, tmp_path, counted
):
    worker.visit()
    other = open_app(store=f"sqlite:{tmp_path / 'other.db'}")
    add(other.store, "menu")
    other.aggregator.drain()
    assert other.links.get(FIRST_ADMIN, "menu").visits == 0
    assert counted() == (1, 0)


def test_a_running_aggregator_counts_visits_as_they_come(app, worker):
    stop = threading.Event()
    aggregator = threading.Thread(target=app.aggregator.run, args=(stop.wait,))
    aggregator.start()
    try:
        for total in (1, 2):
            worker.visit()
            eventually(lambda total=total: app.links.get(FIRST_ADMIN, "menu").visits == total)
    finally:
        stop.set()
        aggregator.join()
