"""A global line search along every axis in turn: Brent-STEP (Baudiš and Pošík, 2015)."""

from itertools import count

import numpy as np

from solver.continuous.evaluator import RADIUS, WORST, Evaluator

# In the box's units. A shorter move is lost in rounding.
NARROWEST = 1e-10
# A bracket is lopsided if one side is this many times as wide as the other.
LOPSIDED = 4
GOLDEN_SECTION = 0.382
# Every so many rounds the widest promising gap is split, even if a parabola promises a gain.
EXPLORING_ROUND = 5
# Rounds without a gain before a line is checked, since it is stale unless the axes separate.
IDLE_BEFORE_CHECK = 6
# Rounds without a gain before the lines are given up; until then one may find another minimum.
MOST_IDLE = 50


def coordinate_search(evaluator: Evaluator, random: np.random.Generator) -> None:
    while True:
        start, before = evaluator.start(random), evaluator.best
        search_axes(evaluator, start)
        while not evaluator.is_level(before):
            before = evaluator.best
            search_axes(evaluator, evaluator.position)


def search_axes(evaluator: Evaluator, start: np.ndarray) -> None:
    """What is known of each line is kept as the others move, which is right if they separate."""
    position, value = start.copy(), evaluator(start)
    if value >= WORST:
        return
    lines = [_Line(place) for place in position]

    def rise_at(axis: int, place: float) -> float:
        moved = position.copy()
        moved[axis] = place
        return evaluator(moved) - value

    idle = 0
    for turn in count(1):
        before, rounding = value, 1e-14 * abs(value)
        for axis, line in enumerate(lines):
            place = line.next_place(rounding, explore=turn % EXPLORING_ROUND == 0)
            line.add(place, rise := rise_at(axis, place))
            if rise < 0:
                position[axis], value = place, value + rise
        idle = idle + 1 if before - value <= 100 * rounding else 0
        if idle == IDLE_BEFORE_CHECK:
            axis = turn % len(lines)
            place, remembered = lines[axis].first
            if abs(rise_at(axis, place) - remembered) > 1e-6 * abs(remembered) + 1e3 * rounding:
                return
        if idle == MOST_IDLE:
            return


class _Line:
    """Places on one axis, in order, and by how much each is worse than the best of them."""

    def __init__(self, place: float) -> None:
        self._places, self._rises = np.array([place]), np.zeros(1)
        self._ends = [end for end in (-RADIUS, RADIUS) if abs(end - place) > NARROWEST]
        self._first = self._ends[-1]
        # What the last parabola promised, and whether it was far off.
        self._promise, self._was_misled = 0.0, False

    @property
    def first(self) -> tuple[float, float]:
        return self._first, float(self._rises[self._places.searchsorted(self._first)])

    def add(self, place: float, rise: float) -> None:
        self._was_misled = self._promise < 0 and abs(rise / self._promise - 1) > 0.5
        self._promise = 0.0
        at = self._places.searchsorted(place)
        self._places = np.concatenate([self._places[:at], [place], self._places[at:]])
        self._rises = np.concatenate([self._rises[:at], [rise], self._rises[at:]]) - min(rise, 0)

    def next_place(self, rounding: float, explore: bool) -> float:
        if self._ends:
            return self._ends.pop()
        # Where the function is undefined, it counts as the worst that the line has shown.
        widths, is_defined = np.diff(self._places), self._rises < WORST / 2
        rises = np.where(is_defined, self._rises, self._rises[is_defined].max())
        best = int(rises.argmin())
        if self._was_misled and 0 < best < len(widths):
            # Brent's safeguard: parabolas creep along a lopsided bracket, so its wide side is cut.
            narrow, wide = sorted([-widths[best - 1], widths[best]], key=abs)
            if abs(wide) > LOPSIDED * abs(narrow):
                return float(self._places[best] + GOLDEN_SECTION * wide)
        vertex = None if explore else self._best_vertex(rises, widths, rounding)
        if vertex is not None:
            return vertex
        # STEP: the gap in which the gentlest parabola could dip below the best.
        depths = np.sqrt(rises + 1e-3 * np.sort(rises)[len(widths) // 2] + 1e-300)
        at = ((depths[:-1] + depths[1:]) / widths).argmin()
        return float(self._places[at] + widths[at] / 2)

    def _best_vertex(self, rises: np.ndarray, widths: np.ndarray, rounding: float) -> float | None:
        """Of the parabolas through neighbours that bracket a minimum, the one that dips most."""
        slopes = np.diff(rises) / widths
        bends = np.diff(slopes) / (widths[:-1] + widths[1:])
        middle_slopes = slopes[:-1] + bends * widths[:-1]
        moves = -middle_slopes / (2 * bends)
        dips = rises[1:-1] + middle_slopes * moves / 2
        usable = (slopes[:-1] <= 0) & (slopes[1:] >= 0) & (np.abs(moves) > NARROWEST)
        if not (usable := usable & (dips < -rounding)).any():
            return None
        at = np.where(usable, dips, np.inf).argmin()
        self._promise = dips[at]
        return float(self._places[at + 1] + moves[at])
