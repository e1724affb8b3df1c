def test_export_prints_what_the_library_gives(cli):
    cli.links.shorten("example.com/a", code="지도", tags=["maps"])
    cli.links.shorten("example.com/b")
    header, row = cli.lines("export", "--tag", "maps")
    assert header.startswith("code,short_url,url,title,tags,created_at,visits,")
    assert row.startswith("지도,https://sho.rt/지도,https://example.com/a,,maps,")
    assert cli.run("export", "--format", "jsonl").stdout == "".join(cli.links.export("jsonl"))
