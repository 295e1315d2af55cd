"""Finding one's way in a lattice too large to draw: columns, zooming, and the trail back."""

from collections.abc import Iterable
from dataclasses import replace

from fca.context.columns import Columns
from fca.diagram.document import Document
from fca.diagram.options import View
from fca.diagram.part import Part
from fca.lattice.query import Query

_READABLE_CONCEPTS = 40
# A context with no columns has no better view to offer, until it cannot be read at all.
_LEGIBLE_CONCEPTS = 1000
# A column is drawn first if it has few values, and not at all past the most that fit in a row.
_FEW_VALUES = 4
_MOST_VALUES = 12
# Inner nodes side by side, over all the outer ones.
_MOST_ABREAST = 10


def opened(document: Document) -> Document:
    """A new document that is too large to read starts on its first two columns, nested."""
    from fca.lattice.lattice import has_at_most

    context = document.context
    has_columns = 2 * len(document.columns) <= context.shape[1] or document.table is not None
    most = _READABLE_CONCEPTS if has_columns else _LEGIBLE_CONCEPTS
    if document.arrangements or document.view != View() or has_at_most(context, most):
        return document
    return _on_telling_columns(document, document.columns)


def in_view(document: Document) -> Query:
    """The objects that have been zoomed into."""
    return Query(document.context, document.view.zoom, document.view.without)


def zoomed(document: Document, has: Iterable[str], lacks: Iterable[str] = ()) -> Document:
    """Only the objects with these attributes. Columns that they all agree on make way."""
    view, before = document.view, in_view(document)
    query = before & Query(document.context, tuple(has), tuple(lacks))
    if query.support in (0, before.support):
        return document
    closer = replace(view, zoom=query.has, without=query.lacks, focus=None)
    document = replace(document, view=closer, trail=(*document.trail, view))
    outer = set(query.splits) - view.hidden - view.inner
    if outer or not view.hidden:
        return document
    # The inner columns move out, and the next ones in the table move in.
    names = list(document.columns)
    shown = [at for at, name in enumerate(names) if not view.hidden >= {*document.columns[name]}]
    inner = [name for name in names if not view.inner.isdisjoint(document.columns[name])]
    later = max(shown, default=-1) + 1
    order = [*inner, *names[later:], *names[:later]]
    return _on_telling_columns(document, {name: document.columns[name] for name in order})


def zoomed_into(document: Document, part: Part, node: int) -> Document:
    """The node's attributes are cut down to those that are needed."""
    has, before = list(part.context.attribute_names(part.intents[node])), in_view(document)

    def support(names: Iterable[str]) -> int:
        return (before & Query(document.context, tuple(names))).support

    wanted = support(has)
    for name in tuple(has):
        if support(other for other in has if other != name) == wanted:
            has.remove(name)
    return zoomed(document, has)


def stepped_back(document: Document, steps: int) -> Document:
    """As it was after so many steps of the trail."""
    if steps >= len(document.trail):
        return document
    return replace(document, view=document.trail[steps], trail=document.trail[:steps])


def trail_words(document: Document) -> list[tuple[str, int]]:
    """For the start and each step of the trail: what it asks for, and its number of objects."""
    words, last = [], View()
    for view in (*document.trail, document.view):
        has = tuple(name for name in view.zoom if name not in last.zoom)
        lacks = tuple(name for name in view.without if name not in last.without)
        support = Query(document.context, view.zoom, view.without).support
        words.append((str(Query(document.context, has, lacks)) or "All", support))
        last = view
    return words


def names_beyond(document: Document, part: Part, text: str) -> list[str]:
    """The attributes that hold this text but have no label in the diagram, exact ones first."""
    text = text.strip().casefold()
    labelled = {name for names in part.attribute_names.values() for name in names}
    found = [
        name
        for name in document.context.attributes
        if text and text in name.casefold() and labelled.isdisjoint([name, f"+ {name}"])
    ]
    return sorted(found, key=lambda name: name.casefold() != text)


def revealing(document: Document, attribute: str) -> Document:
    """The nearest view in which this attribute has a label."""
    view = document.view
    column = next(frozenset(names) for names in document.columns.values() if attribute in names)
    if view.focus is None and not view.min_support:
        hidden = (view.hidden | view.inner) - column
        return replace(document, view=replace(view, hidden=hidden, inner=column))
    focus = (*(view.focus or ()), attribute)
    if not (in_view(document) & Query(document.context, focus)).support:
        focus = (attribute,)
    return replace(document, view=replace(view, hidden=view.hidden - column, focus=focus))


def _on_telling_columns(document: Document, columns: Columns) -> Document:
    """The first columns that tell the objects apart, and have few values."""
    splits = in_view(document).splits
    telling = [(names, sum(name in splits for name in names)) for names in columns.values()]
    small = [(names, count) for names, count in telling if 0 < count <= _MOST_VALUES]
    candidates = small or [((name,), 1) for name in splits]
    factors: list[list[str]] = [[], []]
    most = _FEW_VALUES
    for chosen in factors:
        candidates.sort(key=lambda column: max(column[1], most))
        values = 0
        while candidates and values < 2:
            names, count = candidates.pop(0)
            chosen += names
            values += count
        most = _MOST_ABREAST // max(values, 1)
    return document.showing_attributes(*factors) if factors[0] else document
