"""Problems with their winner, the advice, and the leading algorithms' results."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from fca.advisor.knowledge import Knowledge
from fca.advisor.unexplained import Figure, Standing, Standings
from gui.widgets.table import Column, RecordTable

LONGEST_NAME = 18


def shortened(name: str) -> str:
    """Both ends are kept, since versions of one algorithm differ at the end."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 7]}…{name[-6:]}"


class StandingsTable(RecordTable):
    def __init__(self) -> None:
        super().__init__([], key=attrgetter("problem"), single=True)

    def show_problems(
        self, knowledge: Knowledge, standings: Standings, rows: Sequence[Standing], *first: Column
    ) -> None:
        """`first` are the columns between a problem's name and the results."""

        def result(algorithm: str, row: Standing) -> Figure:
            return standings.result(row.problem, algorithm)

        results = [
            Column(
                shortened(name),
                partial(result, name),
                f"{name}. {standings.legend}",
                attrgetter("text"),
                True,
            )
            for name in standings.algorithms(rows)
        ]
        self.set_columns(
            [
                Column("Problem", lambda row: knowledge.title(row.problem), width=170),
                *first,
                *results,
            ]
        )
        self.set_rows(rows)
