def trashed(api, code):
    return next(item for item in api.get("/trash").json()["items"] if item["code"] == code)


def test_a_deleted_link_is_listed_restored_and_erased(site, api):
    link = site.shorten(code="binned", title="Kept")
    api.delete("/links/binned")
    item = trashed(api, "binned")
    assert item == link | {name: item[name] for name in ("id", "deleted_at", "erased_at")}
    assert api.post(f"/trash/{item['id']}/restore").json() == link

    api.delete("/links/binned")
    site.shorten(code="binned")
    assert api.post(f"/trash/{item['id']}/restore", json={}).status_code == 409
    assert (
        api.post(f"/trash/{item['id']}/restore", json={"code": "unbinned"}).json()["title"]
        == "Kept"
    )

    api.delete("/links/unbinned")
    assert [api.delete(f"/trash/{item['id']}").status_code for _ in range(2)] == [204, 404]
    assert site.visitor.get("/unbinned").status_code == 410


def test_if_match_refuses_a_change_to_a_link_that_has_been_edited_but_not_one_that_was_visited(
    site, api
):
    path = f"/links/{site.shorten(max_visits=5)['code']}"
    seen = {"if-match": api.get(path).headers["etag"]}
    site.visitor.get(path.removeprefix("/links"))
    edited = api.patch(path, json={"title": "First"}, headers=seen)
    assert edited.headers["etag"] == api.get(path).headers["etag"] != seen["if-match"]
    stale = [
        api.patch(path, json={"title": "Second"}, headers=seen),
        api.post(f"{path}/aliases", json={"code": "stale"}, headers=seen),
        api.post(f"{path}/history/1/restore", headers=seen),
        api.delete(path, headers=seen),
    ]
    assert ({one.status_code for one in stale}, api.get(path).json()["title"]) == ({412}, "First")
    assert (
        api.delete(path, headers={"if-match": f'"x", {edited.headers["etag"]}'}).status_code == 204
    )
