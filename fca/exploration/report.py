"""A whole exploration as a report for people to read, in HTML or Markdown."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fca.exploration.session import Exploration
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.saving import save_text
from solver.tables.web import Markup, page, table, tag

REPORT_FORMATS = {".html": "Web page", ".md": "Markdown"}
_MOST_ROWS = 500

# A heading, and a table whose first row is its header.
_Section = tuple[str, list[list[str]]]


def check_report_name(path: AnyPath) -> None:
    if Path(path).suffix.lower() not in REPORT_FORMATS:
        raise InputError(f"a report's name must end in {' or '.join(REPORT_FORMATS)}", path)


def save_report(session: Exploration, path: AnyPath, svg: str = "") -> None:
    """`svg` is a picture of the lattice, which a web page shows."""
    check_report_name(path)
    title = session.path.stem if session.path else session.context.name or "Exploration"
    parts = title, _summary(session), [part for part in _sections(session) if len(part[1]) > 1]
    is_page = Path(path).suffix.lower() == ".html"
    save_text(path, "\n".join(_html(*parts, svg) if is_page else _markdown(*parts)) + "\n")


def _summary(session: Exploration) -> str:
    state = "It is not finished."
    if session.finished:
        state = "It is complete: every rule follows from what is known, or has a counterexample."
        state = "No question is left, but some are open." if session.open_questions else state
    counts = f"Accepted rules: {len(session.implications):,}. "
    counts += f"Counterexamples: {len(session.examples):,}."
    return f"An exploration of {', '.join(session.items)}. {state} {counts}"


def _sections(session: Exploration) -> Iterator[_Section]:
    accepted = (answer for answer in session.answers if answer.kind == "accept")
    rules = [
        [session.describe(rule), f"{rule.support:,}", answer.note]
        for rule, answer in zip(session.implications, accepted, strict=True)
    ]
    yield "Accepted rules", [["Rule", "Examples", "Note"], *rules]
    known = [[session.describe(a), a.note] for a in session.answers if a.kind == "background"]
    yield "Background knowledge", [["Statement", "Note"], *known]
    yield "Open questions", [["Rule"], *([session.describe(r)] for r in session.open_questions)]
    context = session.context
    marks = np.where(session.unknown, "?", np.where(context.incidence, "×", ""))[-_MOST_ROWS:]
    rows = zip(context.objects[-_MOST_ROWS:], marks.tolist(), strict=True)
    heading = "Examples" if len(marks) == context.shape[0] else f"The last {_MOST_ROWS} examples"
    yield heading, [["", *context.attributes], *([name, *row] for name, row in rows)]
    answers = [[str(n), session.describe(a), a.note] for n, a in enumerate(session.answers, 1)]
    yield "Every answer, in order", [["#", "Answer", "Note"], *answers]


def _html(title: str, summary: str, sections: list[_Section], svg: str) -> Iterator[str]:
    parts = [tag("p", summary), Markup(svg[svg.find("<svg") :])]
    for heading, (header, *rows) in sections:
        parts += [tag("h2", heading), table(header, rows)]
    yield page(title, parts)


def _markdown(title: str, summary: str, sections: list[_Section]) -> Iterator[str]:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))

    yield f"# {plain(title)}\n\n{plain(summary)}"
    for heading, (header, *rows) in sections:
        yield f"\n## {heading}\n"
        for row in (header, ["---"] * len(header), *rows):
            yield f"| {' | '.join(map(plain, row))} |"
