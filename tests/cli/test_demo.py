def test_the_demo_leaves_nothing_behind_and_never_touches_a_real_site(new_site, tmp_path):
    site, temporary = new_site(), tmp_path / "temporary"
    temporary.mkdir()
    site.start("--port", site.port, command="demo", wrapper=("env", f"TMPDIR={temporary}"))
    assert "made up" in site.log
    assert site.visitor.get("/launch").headers["location"] == "https://example.com/launch"
    assert site.visitor.get("/bug/7").headers["location"] == "https://example.com/issues/7"
    assert site.visitor.post("/vault", data={"password": "sample"}).status_code == 303
    site.visitor.post(site.sign_in_link.replace("localhost", "127.0.0.1"))
    [sample] = site.visitor.get("/api/v1/lists").json()["items"]
    site.visitor.cookies.clear()
    assert "/launch" in site.visitor.get(f"/-/l/{sample['id']}").text
    assert list(temporary.iterdir())
    assert site.stop() == 0
    assert list(temporary.iterdir()) == []
    assert not site.settings["data_dir"].exists()
