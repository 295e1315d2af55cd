"""Web pages that need no other file, and in which a user's text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

# No name or sentence may make a page huge.
_MOST_LETTERS = 2000
_STYLE = """
:root{color-scheme:light;print-color-adjust:exact;-webkit-print-color-adjust:exact}
body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:62em;
margin:2em auto;padding:0 1.2em;overflow-wrap:break-word}
h1{margin:0;line-height:1.2}h2{margin:1.6em 0 .4em;border-bottom:1px solid #d9dee6}
h3{margin:1.2em 0 .3em;font-size:1em}h2,h3{break-after:avoid}p,ul{margin:.5em 0}
.muted,th{color:#5d6877}.good{color:#007a59}.bad{color:#b84a00}
.wide{overflow-x:auto;margin:.5em 0}table{border-collapse:collapse;font-size:14px}
td,th{border-bottom:1px solid #d9dee6;padding:.15em .7em;text-align:left;vertical-align:top}
th{font-weight:600}tr,svg,dl{break-inside:avoid}
.number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}
.grid td,.grid th{border:1px solid #d9dee6;text-align:center;padding:0 .4em;white-space:nowrap}
.grid th:first-child{text-align:left}.grid .zero{color:#8a94a3}
.grid .open{font-weight:700;box-shadow:inset 0 0 0 2px #1c2430}
.c0{background:#c3deed}.c1{background:#f9e8c3}.c2{background:#c3e8de}.c3{background:#f3dfea}
.c4{background:#d7edfa}.c5{background:#f5d9c3}.c6{background:#d1d3d6}
dl{display:flex;flex-wrap:wrap;gap:.6em 2.6em;margin:1.2em 0}dt{color:#5d6877}
dd{margin:0;font-size:1.5em;font-weight:600}
figure{display:inline-block;margin:.6em 1em .4em 0;max-width:100%;vertical-align:top}
figcaption{font-weight:600}svg{max-width:100%;height:auto}
@media print{body{margin:0;max-width:none;font-size:12px}table{font-size:11px}
.wide{overflow:visible}.grid{font-size:9px}.grid td,.grid th{padding:0 .2em;white-space:normal}}
"""
# Were any text to get through as markup, it still could neither run nor fetch anything.
_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


class Markup(str):
    """The only text that is not escaped."""


def tag(name: str, *content: object, **attributes: object) -> Markup:
    """In attributes, _ stands for a hyphen and `kind` for class; empty ones are left out."""
    pairs = "".join(
        f' {"class" if key == "kind" else key.replace("_", "-")}="{_escaped(value)}"'
        for key, value in attributes.items()
        if value != ""
    )
    return Markup(f"<{name}{pairs}>{''.join(map(_escaped, content))}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], count: int = 0) -> Markup:
    """Columns of numbers stand to the right. `count` is how many rows there would be in all."""
    if not (rows := list(rows)):
        return Markup()
    kinds = ["number" * all(map(_is_number, column)) for column in zip(*rows, strict=True)]

    def line(cell: str, values: Sequence[object]) -> Markup:
        pairs = zip(map(figure_words, values), kinds, strict=True)
        return tag("tr", *(tag(cell, words, kind=kind) for words, kind in pairs))

    body = tag("table", tag("thead", line("th", header)), *(line("td", row) for row in rows))
    more = tag("p", f"and {count - len(rows):,} more", kind="muted") if count > len(rows) else ""
    return tag("div", body, more, kind="wide")


def bullets(items: Sequence[object], most: int) -> Markup:
    more = [f"and {len(items) - most:,} more"] * (len(items) > most)
    return tag("ul", *(tag("li", one) for one in [*items[:most], *more])) if items else Markup()


def figure_words(value: object) -> object:
    return f"{value + 0:.10g}".replace("inf", "∞") if isinstance(value, float) else value


def page(title: str, parts: Iterable[object]) -> str:
    body = "\n".join(map(_escaped, [tag("h1", title), *parts]))
    return f"{_HEAD}{tag('title', title)}<style>{_STYLE}</style>\n{body}\n</html>\n"


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _escaped(part: object) -> str:
    if isinstance(part, Markup):
        return part
    text = str(part)
    return escape(text if len(text) <= _MOST_LETTERS else f"{text[:_MOST_LETTERS]}…")
