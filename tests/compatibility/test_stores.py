import pytest

from linklet.transfer.check import check_store
from tests.compatibility import stores

VERSIONS = [(kind, n) for kind, latest in stores.LATEST.items() for n in range(1, latest + 1)]


def as_far_as(recorded, now):
    """`now` without the fields that have been added since."""
    if isinstance(recorded, dict) and isinstance(now, dict):
        return {name: as_far_as(recorded[name], now[name]) for name in recorded if name in now}
    if isinstance(recorded, list) and isinstance(now, list) and len(recorded) == len(now):
        return [*map(as_far_as, recorded, now)]
    # Scores are exponentials, whose last digit depends on the platform.
    return recorded if isinstance(now, float) and now == pytest.approx(recorded) else now


@pytest.mark.parametrize(("kind", "version"), VERSIONS)
def test_a_store_of_each_format_opens_whole(kind, version, tmp_path, request):
    folder = stores.FOLDER / f"{kind}-{version}"
    assert folder.exists(), f"Format {version} of {kind} has no sample. Run `make record`."
    address = "sqlite" if kind == "sqlite" else request.getfixturevalue("mongod").empty()
    app, record = stores.unpack(folder, tmp_path / "data", address)
    with app:
        then = record["seen"]
        now = stores.seen(app, record, then["replies"], then["typed"])
        assert as_far_as(then, now) == then
        check_store(app.store, pytest.fail, lambda *progress: None)
