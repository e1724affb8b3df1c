import pytest
from playwright.sync_api import expect

from tests.services.cast import PASSWORD
from tests.support.site import Site

NARROW = {"java_script_enabled": False, "viewport": {"width": 360, "height": 740}}


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("accounts"), registration="invite") as site:
        yield site.start()


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).press("Enter")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def submit(page, button, **fields):
    for label, value in fields.items():
        page.get_by_label(label.replace("_", " ")).fill(value)
    press(page, button)


@pytest.mark.parametrize(("name", "options"), [("ana", {}), ("w" * 32, NARROW)])
def test_from_an_invitation_to_the_end_of_an_account(site, new_page, name, options):
    admin, user = new_page(**options), new_page(**options)
    admin.goto(site.run("login").stdout.strip())
    press(admin, "Account", "link")
    press(admin, "Invitations", "link")
    submit(admin, "Make the invitation", Whom="a mistake")
    press(admin, "Revoke a mistake")
    submit(admin, "Make the invitation", Whom="<b>a friend</b>")
    expect(admin.get_by_role("listitem")).to_contain_text("<b>a friend</b>")

    user.goto(admin.locator("#secret").inner_text())
    submit(user, "Make the account", Name="Admin", Password=PASSWORD)
    expect(user.get_by_role("alert")).to_contain_text("taken")
    submit(user, "Make the account", Name=name, Password=PASSWORD)
    press(user, "Account", "link")
    press(user, "Keys", "link")
    user.get_by_role("checkbox", name="write").uncheck()
    submit(user, "Make the key", What_it_is_for="reports")
    key = {"authorization": f"Bearer {user.locator('#secret').inner_text()}"}
    assert site.visitor.get("/api/v1/account", headers=key).json()["name"] == name
    assert site.visitor.post("/api/v1/links", headers=key).status_code == 403
    press(user, "Revoke reports")
    assert site.visitor.get("/api/v1/account", headers=key).status_code == 401

    press(admin, "Users", "link")
    press(admin, name, "link")
    for button in "Disable", "Enable", "Make admin", "Make member", "Reset":
        press(admin, button)
    user.reload()
    expect(user.get_by_role("heading")).to_have_text("Not signed in")
    user.goto(admin.locator("#secret").inner_text())
    submit(user, "Save and sign in", Password="second password")

    press(user, "Account", "link")
    submit(user, "Save the password", Current="second password", New_password=PASSWORD)
    expect(user.get_by_role("status")).to_contain_text("saved")
    press(user, "Sign out everywhere")
    submit(user, "Sign in", Name=name, Password="second password")
    expect(user.get_by_role("alert")).to_contain_text("wrong")
    submit(user, "Sign in", Password=PASSWORD)

    press(user, "Account", "link")
    user.get_by_text("Delete your account").click()
    submit(user, "Delete for good", Your_password=PASSWORD)
    expect(user.get_by_role("heading")).to_have_text("Your account is deleted")
    press(admin, "Users", "link")
    expect(admin.get_by_role("listitem")).to_have_count(1)
