"""What the views of a model are given to draw."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from gui.panels.solve.recorder import Snapshot
from gui.widgets.text import counted
from solver.problems.problem import AnyProblem
from solver.problems.walsh import Terms

if TYPE_CHECKING:
    from solver.inspection.linkage import LinkNetwork
    from solver.inspection.pictures import ModelPicture


@dataclass(frozen=True, eq=False)
class Frame:
    """One of a run's models, or with `place` None all of them together."""

    problem: AnyProblem
    snapshots: list[Snapshot]
    picture: "ModelPicture"
    place: int | None = None

    @cached_property
    def network(self) -> "LinkNetwork":
        return self.picture.linkage.network(self.place)

    @property
    def snapshot(self) -> Snapshot:
        return self.snapshots[-1 if self.place is None else self.place]

    @property
    def unit(self) -> str:
        """What a link's weight counts."""
        return "term" if isinstance(self.snapshot.model, Terms) else "split"

    @property
    def knows_graph(self) -> bool:
        return self.picture.linkage.interactions.graph is not None

    @property
    def link_names(self) -> tuple[str, str, str]:
        """For a legend: true, spurious and missed links, with their counts; "" to leave out."""
        network = self.network
        if not self.knows_graph:
            return f"found ({len(network.weights):,})", "", ""
        true = int(network.is_true.sum())
        spurious, missed = len(network.weights) - true, len(network.missed.first)
        return f"true ({true:,})", f"spurious ({spurious:,})", f"missed ({missed:,})"

    @property
    def caption(self) -> str:
        point, model = self.snapshot.point, self.snapshot.model
        if isinstance(model, Terms):
            fit = "which give the function's values" if model.is_exact else "which follow its trend"
            return (
                f"After {counted(point.evaluations, 'call')}: {counted(len(model), 'term')}, {fit}"
            )
        if self.place is None and len(self.snapshots) > 1:
            return f"Whole run: links that recur in {counted(len(self.snapshots), 'model')}"
        splits = counted(len(model.splits()[0]), "split")
        return f"Generation {point.generation:,}, population {point.population:,}, {splits}"
