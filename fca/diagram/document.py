"""A table with its diagram's settings and arrangements, and the file that keeps them."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from fca.context.columns import Columns, attributes_in, columns_of
from fca.context.context import Context
from fca.context.many_valued import ManyValuedContext
from fca.diagram import storage
from fca.diagram.arrangement import Arrangement
from fca.diagram.diagram import Diagram, draw
from fca.diagram.export import Renderer, save_diagram
from fca.diagram.options import Style, View
from fca.implications.rules import parse_names
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, plain_name, read_text
from solver.runtime.progress import Progress
from solver.runtime.saving import save_text

SUFFIX = ".lattice"
FORMAT = "hboa-studio lattice"
VERSION = 2


@dataclass(frozen=True, eq=False)
class Document:
    """What a .lattice file holds: a context, how it is viewed and styled, and its arrangements.

    It is immutable. `table` has the values and scales that `context` comes from, if any, and
    `trail` the views that were left by zooming in. Start with `of` or `load`.

    >>> bikes = Document.of(read_many_valued("bicycles.csv", {"*": "auto"}))
    >>> bikes.showing(["frame"], ["comfort"]).styled(black_and_white=True).export("bikes.svg")
    """

    context: Context
    view: View = field(default_factory=View)
    style: Style = field(default_factory=Style)
    # For the present view, and for each view that was tidied by hand.
    arrangements: Mapping[View, Arrangement] = field(default_factory=dict)
    table: ManyValuedContext | None = None
    trail: tuple[View, ...] = ()

    @classmethod
    def of(cls, content: Any) -> "Document":
        """From a context, or from a many-valued one."""
        table = content if isinstance(content, ManyValuedContext) else None
        return cls(Context.of(content), table=table)

    @property
    def columns(self) -> Columns:
        return columns_of(self.context, self.table)

    def draw(self, progress: Progress | None = None) -> Diagram:
        return draw(self.context, self.view, self.style, self.arrangements.get(self.view), progress)

    def export(self, path: AnyPath, render: Renderer | None = None) -> None:
        save_diagram(self.draw(), path, render=render)

    def styled(self, **changes: Any) -> "Document":
        return replace(self, style=replace(self.style, **changes))

    def showing(
        self, outer: str | Sequence[str] | None = None, inner: str | Sequence[str] = ()
    ) -> "Document":
        """Only these columns or attributes, `inner` nested in `outer`; None is all the rest."""
        columns = self.columns

        def attributes(names: str | Sequence[str]) -> frozenset[str]:
            known = dict.fromkeys([*columns, *self.context.attributes])
            texts = [names] if isinstance(names, str) else names
            return attributes_in(columns, [n for text in texts for n in parse_names(text, known)])

        shown = self.context.attributes if outer is None else attributes(outer)
        return self.showing_attributes(shown, attributes(inner))

    def showing_attributes(self, outer: Iterable[str], inner: Iterable[str] = ()) -> "Document":
        inner = frozenset(inner)
        hidden = frozenset(self.context.attributes).difference(outer, inner)
        return replace(self, view=replace(self.view, hidden=hidden, inner=inner))

    def arranged(self, arrangement: Arrangement | None) -> "Document":
        """With this arrangement for the present view; None asks for a new layout."""
        kept = {
            view: earlier
            for view, earlier in self.arrangements.items()
            if earlier.by_hand and view != self.view
        }
        return replace(self, arrangements=kept | ({self.view: arrangement} if arrangement else {}))

    def with_context(
        self, context: Context, renamed: Mapping[str, str] | None = None
    ) -> "Document":
        """An edited cross table, in place of any values. `renamed` maps old names to new ones."""
        edited = replace(self, context=context, table=None)
        return edited._following(renamed or {}, lambda view: view)

    def with_table(self, table: ManyValuedContext) -> "Document":
        """Edited values or scales. A column's new attributes are shown as its old ones were."""
        before, after = dict(self.columns), columns_of(table.context, table)
        renamed: dict[str, str] = {}
        if self.table and set(table.headings) != set(headings := self.table.headings):
            for old, new in zip(headings, table.headings, strict=False):
                if len(headings) == table.shape[1] and old != new and old in before:
                    before[new] = before.pop(old)
                    renamed |= dict(zip(before[new], after.get(new, ()), strict=False))

        def with_new_attributes(view: View) -> View:
            hidden, inner = set(view.hidden), set(view.inner)
            for heading, names in after.items():
                old = set(before.get(heading, ()))
                if view.hidden and old <= view.hidden:
                    hidden.update(names)
                elif old & view.inner:
                    inner.update(set(names) - old)
            return replace(view, hidden=frozenset(hidden), inner=frozenset(inner))

        edited = replace(self, context=table.context, table=table)
        return edited._following(renamed, with_new_attributes)

    def _following(self, renamed: Mapping[str, str], adapt: Callable[[View], View]) -> "Document":
        """Views and arrangements name their attributes, so they follow an edit of those."""
        now = {name: name for name in self.context.attributes} | dict(renamed)

        def follow(view: View) -> View:
            return adapt(view).renamed(now)

        arrangements = {
            follow(view): replace(kept, attributes=tuple(now.get(n, n) for n in kept.attributes))
            for view, kept in sorted(
                self.arrangements.items(), key=lambda pair: pair[0] == self.view
            )
        }
        trail = tuple(map(follow, self.trail))
        return replace(self, view=follow(self.view), arrangements=arrangements, trail=trail)

    def to_json(self) -> str:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "table" if self.table else "context": (self.table or self.context).to_dict(),
            "view": storage.view_to_dict(self.view),
            "trail": list(map(storage.view_to_dict, self.trail)),
            "style": asdict(self.style),
            "arrangements": [
                {"view": storage.view_to_dict(view), **storage.arrangement_to_dict(arrangement)}
                for view, arrangement in self.arrangements.items()
            ],
        }
        return json.dumps(content) + "\n"

    def save(self, path: AnyPath) -> None:
        save_text(path, self.to_json())

    @classmethod
    def load(cls, path: AnyPath) -> "Document":
        text = read_text(path)
        try:
            return _document_from(json.loads(text))
        except json.JSONDecodeError as error:
            raise InputError(f"is not a saved lattice: {error.msg}", path, error.lineno) from error
        except InputError as error:
            raise InputError(error.cause, path) from error
        except KeyError as error:
            raise InputError(f"is damaged: it lacks the entry {error}", path) from error
        except (TypeError, ValueError, IndexError, OverflowError, RecursionError) as error:
            raise InputError(f"is damaged: {error}", path) from error


def is_document(path: AnyPath) -> bool:
    return plain_name(path).suffix.lower() == SUFFIX


def _document_from(content: Any) -> Document:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("is not a lattice saved by hBOA Studio")
    if storage.typed(content, "version", int) > VERSION:
        raise InputError("was saved by a newer hBOA Studio; upgrade to open it")
    table = ManyValuedContext.from_dict(content["table"]) if "table" in content else None
    document = Document(
        table.context if table else Context.from_dict(content["context"]),
        storage.view_from(content["view"]),
        storage.style_from(content["style"]),
        {
            storage.view_from(entry["view"]): storage.arrangement_from(entry)
            for entry in content["arrangements"]
        },
        table,
        tuple(map(storage.view_from, content.get("trail", []))),
    )
    for view in (document.view, *document.trail):
        document.context.attribute_mask(view.zoom + view.without)
    return document
