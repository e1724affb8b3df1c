from playwright.sync_api import expect

from tests.support.browsing import sign_in


def shorten(page, url):
    page.get_by_label("Link, #tag or search").fill(url)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def short_link(page):
    return page.locator("#short-url")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_a_new_user_shortens_copies_follows_and_sees_the_count_rise(site, page, destination):
    expect(page.get_by_text("No links yet")).to_be_visible()
    expect(page.get_by_label("Link, #tag or search")).to_be_focused()
    url = f"{destination}/article?a=1%2F2#part"
    shorten(page, url)
    expect(page.locator("td.visits")).to_have_text("0")

    expect(page.get_by_role("button", name="Copy")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    [link] = site.api.get("/links").json()["items"]
    assert clipboard(page) == link["short_url"]

    tab = page.context.new_page()
    tab.goto(link["short_url"])
    expect(tab.get_by_role("heading")).to_have_text("You have arrived")
    assert tab.url == url
    tab.close()

    page.get_by_label("Link, #tag or search").fill("half typed")
    expect(page.locator("td.visits")).to_have_text("1")
    expect(page.locator("td.bots")).to_have_text("0")
    expect(page.get_by_label("Link, #tag or search")).to_have_value("half typed")


def test_it_all_works_without_javascript(site, new_page, destination):
    page = new_page(java_script_enabled=False)
    sign_in(page, site.sign_in_link)
    shorten(page, "https://")
    expect(page.get_by_role("alert")).to_contain_text("'https://' is not a URL")
    shorten(page, destination)
    expect(page.get_by_role("button", name="Copy")).to_be_hidden()
    first = short_link(page).inner_text()

    short_link(page).click()
    expect(page.get_by_role("heading")).to_have_text("You have arrived")
    assert site.figures(first.rpartition("/")[2]) == (1, 0)
    page.goto(site.url)
    expect(page.locator("td.visits")).to_have_text("1")

    shorten(page, destination)
    expect(short_link(page)).to_have_text(first)
    page.get_by_role("button", name="Make a separate link").click()
    expect(page.locator("td.visits")).to_have_text(["0", "1"])

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("This site is private")).to_be_visible()


def test_copying_works_where_there_is_no_clipboard_api(page, destination):
    page.add_init_script("delete Navigator.prototype.clipboard")
    shorten(page, destination)
    page.get_by_role("button", name="Copy").click()
    tab = page.context.new_page()
    tab.goto(destination)
    assert clipboard(tab) == short_link(page).inner_text()


def test_the_same_browser_follows_an_edit(site, page, destination):
    link = site.shorten(f"{destination}/old")
    page.goto(link["short_url"])
    site.api.patch(f"/links/{link['code']}", json={"url": f"{destination}/new"})
    page.goto(link["short_url"])
    assert page.url == f"{destination}/new"
    assert site.figures(link["code"]) == (2, 0)


def test_a_link_made_elsewhere_appears_with_its_title_as_text(site, page, destination):
    title = "<img src=x><script>document.title = 'run'</script>"
    site.shorten(destination, title=title)
    expect(page.get_by_text(title)).to_be_visible()
    expect(page.locator("main img, main script")).to_have_count(0)


def test_a_tag_leads_to_its_links_and_back(site, page, destination):
    site.shorten(destination, code="flyer", tags=["print & post"])
    site.shorten(destination, code="plain")
    page.get_by_role("link", name="#print & post").click()
    expect(page.locator("td .code")).to_have_text(["/flyer"])
    page.get_by_role("link", name="Linklet").click()
    expect(page.locator("td .code")).to_have_text(["/plain", "/flyer"])


def test_long_text_never_makes_a_phone_scroll_sideways(site, page, destination):
    code, tag = "W" * 128, "W" * 64
    site.shorten(f"{destination}/{'w' * 500}", code=code, title="W" * 512, tags=[tag])
    page.set_viewport_size({"width": 360, "height": 640})
    for path in (f"/?link={code}&reused=1", f"/-/tags/{tag}", f"/-/tags/{tag[1:]}", f"/{code[1:]}"):
        page.goto(site.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
