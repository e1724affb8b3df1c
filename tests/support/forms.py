"""Send a page's form as a browser would."""

from selectolax.lexbor import LexborHTMLParser


class Form:
    """The form with this button, on the page that `response` is. `values` is what it would send."""

    def __init__(self, client, response, button):
        self._client = client
        page = LexborHTMLParser(response.text)
        pressed = next(
            one
            for one in page.css("form button")
            if button in (one.attributes.get("aria-label"), one.text().strip())
        )
        form = pressed
        while form.tag != "form":
            form = form.parent
        action = pressed.attributes.get("formaction") or form.attributes.get("action")
        self.url = response.url.join(action or "")
        self.values = {}
        for field in [*form.css("input, option[selected]"), pressed]:
            given = field.attributes
            name = (field.parent if field.tag == "option" else field).attributes.get("name")
            if name and (given.get("type") != "checkbox" or "checked" in given):
                self.values.setdefault(name, []).append(given.get("value") or "")

    def send(self, *, follow=False, **typed):
        """None unticks a checkbox."""
        values = {name: one for name, one in (self.values | typed).items() if one is not None}
        return self._client.post(self.url, data=values, follow_redirects=follow)


def open_form(client, path, button):
    return Form(client, client.get(path), button)


def text_of(response, selector="main"):
    return " ".join(LexborHTMLParser(response.text).css_first(selector).text(separator=" ").split())
