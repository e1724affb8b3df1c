def test_history_prints_each_change_and_restores_a_version(cli):
    cli.links.shorten("example.com/old", code="menu")
    cli.links.update("menu", url="example.com/new", tags=["food", "print"])
    rows = [line.split("\t") for line in cli.lines("history", "menu")]
    assert [row[:1] + row[2:] for row in rows[:3]] == [
        ["2", "admin", "url", "https://example.com/new"],
        ["2", "admin", "tags", "food, print"],
        ["1", "admin", "url", "https://example.com/old"],
    ]
    assert cli.lines("history", "menu", "--restore", "1") == ["https://sho.rt/menu"]
    assert cli.links.expand("menu") == "https://example.com/old"
    assert cli.links.restore("menu", 2).tags == ["food", "print"]
    assert [one.number for one in cli.links.history("menu")] == [4, 3, 2, 1]
