def test_health_needs_no_key(site):
    response = site.visitor.get("/-/health")
    assert (response.status_code, response.json()) == (200, {"status": "ok"})
    assert site.visitor.head("/-/health").status_code == 200
