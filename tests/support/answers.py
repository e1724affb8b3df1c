"""Read what the site answers: problem documents and pages."""

from html.parser import HTMLParser


def refusal(response, status):
    """Check that `response` is a problem document with this status, and return its message."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert problem["title"]
    assert problem["detail"].isprintable()
    assert 0 < len(problem["detail"]) < 400
    return problem["detail"]


class Page(HTMLParser):
    def __init__(self, response):
        assert response.headers["content-type"] == "text/html; charset=utf-8"
        super().__init__()
        self._elements, self._texts = [], []
        self.feed(response.text)
        self.text = " ".join("".join(self._texts).split())

    def values(self, tag, attribute, **where):
        """The values of one attribute, in the elements that have the attributes of `where`."""
        return [
            attributes.get(attribute)
            for name, attributes in self._elements
            if name == tag and where.items() <= attributes.items()
        ]

    @property
    def csrf(self):
        return self.values("input", "value", name="csrf")[0]

    def handle_starttag(self, tag, attrs):
        self._elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self._texts.append(data)
