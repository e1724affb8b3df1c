from playwright.sync_api import expect

from tests.support.browsing import sign_in


def test_a_rule_is_refused_mended_tried_and_followed(site, new_page, destination):
    site.shorten(f"{destination}/all", code="app")
    page = new_page(java_script_enabled=False)
    sign_in(page, site.sign_in_link)
    page.goto(f"{site.url}/app+")
    page.get_by_role("link", name="Targeting").click()
    page.get_by_text("Rules", exact=True).click()
    page.get_by_role("checkbox", name="windows").check()
    page.get_by_role("checkbox", name="phone").check()
    page.get_by_label("Send them to").fill(f"{destination}/windows")
    page.get_by_role("button", name="Add the rule").click()
    expect(page.get_by_role("alert")).to_have_text("Rule 1: No phone runs windows.")
    page.get_by_role("checkbox", name="phone").uncheck()
    page.get_by_role("button", name="Add the rule").click()

    page.locator("#try summary").click()
    page.locator("#try").get_by_label("System").select_option("windows")
    page.get_by_role("button", name="Try it").click()
    expect(page.get_by_role("status")).to_contain_text("Rule 1 matches: the system is windows.")
    page.goto(f"{site.url}/app")
    assert page.url == f"{destination}/windows"

    page.go_back()
    page.get_by_role("button", name="Remove rule 1").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert site.api.get("/links/app").json()["rules"] == []
