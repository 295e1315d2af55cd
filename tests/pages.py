"""Reading a report as a browser would."""

from html.parser import HTMLParser

# Nothing here can run or fetch anything.
HARMLESS = (
    "html meta title style h1 h2 h3 p div span dl dt dd ul li table thead tr th td "
    "figure figcaption svg g path rect text"
)


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.text, self.headings, self.tables, self.tags = "", [], [], set()
        self._open = None

    def handle_starttag(self, tag, attributes):
        assert tag in HARMLESS.split() and not {"src", "href"} & dict(attributes).keys()
        self.tags.add(tag)
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th", "h2"):
            self._open = self.headings if tag == "h2" else self.tables[-1][-1]
            self._open.append("")

    def handle_endtag(self, tag):
        if tag in ("td", "th", "h2"):
            self._open = None

    def handle_data(self, data):
        self.text += data
        if self._open:
            self._open[-1] += data

    def table(self, first_heading):
        return next(rows[1:] for rows in self.tables if rows[0][0] == first_heading)


def read_page(path):
    page = Page()
    page.feed(path.read_text(encoding="utf-8"))
    assert "url(" not in page.text and "@import" not in page.text
    return page
