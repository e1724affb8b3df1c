"""Steps that many browser tests take."""


def sign_in(page, link):
    page.goto(link)
    page.get_by_role("button", name="Sign in as").click()
    page.get_by_role("button", name="Sign out").wait_for()


def agree(page, button):
    """Answer the page that asks first."""
    page.get_by_role("link", name="Cancel").wait_for()
    page.get_by_role("button", name=button, exact=True).click()
