"""Steps that many browser tests take."""


def sign_in(page, link):
    page.goto(link)
    page.get_by_role("button", name="Sign in as").click()
    page.get_by_role("button", name="Sign out").wait_for()
