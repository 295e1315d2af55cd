"""Everything that the user can do to biases: the questions to ask, and the jobs that follow."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.editing import Editor
from gui.panels.instances.loading import Loader
from gui.panels.scheme import scheme_choice
from gui.studio import Studio
from gui.widgets.controls import check_box, text_field
from gui.widgets.layout import column, form
from gui.widgets.text import counted, free_name, joined
from solver.operations.sources import OpenInstance
from solver.problems.problem import AnyProblem
from solver.problems.readers import read_distances
from solver.runtime.progress import Progress
from solver.store.biases import BiasRow
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.experience.categories import Scheme

BIAS_FILES = {".json": "hBOA Studio bias"}


class Recipe(NamedTuple):
    name: str
    categories: str
    per_variable: bool
    include_biased: bool

    def scheme(self) -> "Scheme":
        from solver.experience.categories import Scheme

        return Scheme(self.categories, self.per_variable)


class RecipeForm(QWidget):
    def __init__(self, name: str, from_runs: bool) -> None:
        super().__init__()
        self.name = text_field("", "What to call the new bias", name)
        self.scheme = scheme_choice()
        self.include_biased = check_box(
            "Include runs that were themselves biased", "Their models echo the bias that they used"
        )
        fields = form({"Name": self.name, "Count splits by": self.scheme})
        self.setLayout(column(fields, self.include_biased))
        self.include_biased.setVisible(from_runs)

    def recipe(self) -> Recipe:
        categories, per_variable = self.scheme.value
        return Recipe(self.name.text(), categories, per_variable, self.include_biased.isChecked())


class BiasActions(QObject):
    """The solver is imported inside the jobs, since that takes a while."""

    def __init__(self, studio: Studio, panel: QWidget, new_name: Callable[[str], str]) -> None:
        super().__init__(panel)
        self._studio, self._panel, self._new_name = studio, panel, new_name
        self.editor = Editor(studio, self)
        self.loader = Loader(studio, panel, self._use_instances)
        self._extending: BiasRow | None = None

    def learn_from_runs(self, ids: Sequence[int]) -> None:
        recipe = self._ask_recipe(f"Learn a bias from {counted(len(ids), 'run')}", "bias", True)
        if recipe is None:
            return

        def learn(workspace: Workspace, progress: Progress) -> str:
            options = {"scheme": recipe.scheme(), "include_biased": recipe.include_biased}
            learned = _learning().learn_from_runs(
                workspace, recipe.name, ids, progress=progress, **options
            )
            return _holds(learned)

        self.editor.run(learn)

    def learn_from_folder(self, extending: BiasRow | None = None) -> None:
        self._extending = extending
        self.loader.choose_folder()

    def extend(self, bias: BiasRow, ids: Sequence[int]) -> None:
        self.editor.run(
            lambda workspace, progress: _holds(
                _learning().extend_bias(workspace, bias.name, ids, progress)
            )
        )

    def merge(self, biases: Sequence[BiasRow]) -> None:
        names = [bias.name for bias in biases]
        if name := dialogs.ask_text(self._panel, "Name the merged bias", " + ".join(names)):
            self.editor.run(
                lambda workspace, progress: _holds(
                    _learning().merge_biases(workspace, name, names, progress)
                )
            )

    def rebuild(self, bias: BiasRow) -> None:
        if recipe := self._ask_recipe(f"Count the runs of “{bias.name}” another way", bias.name):
            self.editor.run(
                lambda workspace, progress: _holds(
                    _learning().rebuild_bias(
                        workspace, recipe.name, bias.name, recipe.scheme(), progress
                    )
                )
            )

    def rename(self, bias: BiasRow) -> None:
        name = dialogs.ask_text(self._panel, f"A new name for “{bias.name}”", bias.name)

        def rename(workspace: Workspace, _progress: Progress) -> str:
            workspace.biases.rename(bias.name, name or "")
            return f"Renamed to “{name}”."

        if name:
            self.editor.run(rename)

    def export(self, bias: BiasRow) -> None:
        inputs = self._studio.inputs
        if path := dialogs.save_file(self._panel, "Export the bias", bias.name, BIAS_FILES, inputs):
            self.editor.run(partial(_export, bias.name, path))

    def ask_import(self) -> None:
        self.import_files(dialogs.open_files(self._panel, "Import biases", "Biases (*.json)"))

    def import_files(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self.editor.run(partial(_import, path))

    def delete(self, biases: Sequence[BiasRow]) -> None:
        names = [bias.name for bias in biases]
        self.editor.run(partial(_delete, names), undo=partial(_restore, names))

    def restore(self, deleted: Sequence[BiasRow]) -> None:
        options = {f"{bias.name}, from {bias.source}": bias.name for bias in deleted[:12]}
        if name := dialogs.choose(self._panel, "Which bias should come back?", options):
            self.editor.run(partial(_restore, [name]))

    def _ask_recipe(self, question: str, name: str, from_runs: bool = False) -> Recipe | None:
        fields = RecipeForm(self._new_name(name), from_runs)
        return fields.recipe() if dialogs.ask_form(self._panel, question, fields, "Learn") else None

    def _use_instances(self, loaded: list[OpenInstance]) -> None:
        problems = [one.problem for one in loaded]
        extending = self._extending
        question = f"Solve {counted(len(problems), 'instance')}, and learn a bias from the runs"
        if extending:
            recipe = Recipe(extending.name, extending.categories, extending.per_variable, False)
        elif asked := self._ask_recipe(question, problems[0].family or "bias"):
            recipe = asked
        else:
            return
        matrix = None
        if recipe.categories == "matrix" and any(one.distances is None for one in problems):
            matrix = dialogs.open_file(self._panel, "Open a matrix of distances")
            if matrix is None:
                return
        self.editor.run(partial(_learn_from_instances, problems, matrix, recipe, bool(extending)))


def _learning() -> ModuleType:
    from solver.store import learning

    return learning


def _learn_from_instances(
    problems: list[AnyProblem],
    matrix: Path | None,
    recipe: Recipe,
    extend: bool,
    workspace: Workspace,
    progress: Progress,
) -> str:
    from solver.store.learning import extend_bias, learn_from_problems, solve_for_experience

    if matrix:
        matrices = {size: read_distances(matrix, size) for size in {one.size for one in problems}}
        problems = [replace(one, distances=matrices[one.size]) for one in problems]
    if extend:
        ids = solve_for_experience(workspace, problems, progress=progress)
        return _holds(extend_bias(workspace, recipe.name, ids, progress))
    scheme = recipe.scheme()
    return _holds(
        learn_from_problems(workspace, recipe.name, problems, scheme=scheme, progress=progress)
    )


def _holds(bias: BiasRow) -> str:
    held = joined(bias.holds.values()) or "nothing"
    return f"“{bias.name}” holds {held}, from {counted(bias.runs, 'run')}."


def _export(name: str, path: Path, workspace: Workspace, _progress: Progress) -> str:
    from solver.operations.bias_files import export_bias

    export_bias(workspace, name, path)
    return f"Saved {path.name}"


def _import(path: Path, workspace: Workspace, _progress: Progress) -> str:
    from solver.operations.bias_files import import_bias

    return _holds(import_bias(workspace, path))


def _delete(names: list[str], workspace: Workspace, _progress: Progress) -> str:
    for name in names:
        workspace.biases.delete(name)
    return f"Moved {counted(len(names), 'bias', 'biases')} to the trash."


def _restore(names: list[str], workspace: Workspace, _progress: Progress) -> str:
    for name in names:
        taken = {bias.name for bias in workspace.biases.find()}
        workspace.biases.restore(name, free_name(name, taken))
    return f"Restored {counted(len(names), 'bias', 'biases')}."
