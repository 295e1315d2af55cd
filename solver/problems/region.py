"""Linear constraints on a function's variables, and the nearest point that meets them."""

import fnmatch
import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from solver.problems.held_space import HeldSpace
from solver.problems.space import Space
from solver.runtime.errors import InputError

_COMPARISON = re.compile(r"(<=|>=|==|=<|=>|[≤≥=<>])")
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# A sum may be off by this share of its terms' sizes: 0.1 + 0.2 is not 0.3 in floating point.
_ROUNDING = 1e-12
# Reals are moved this far inside an inequality, in the same unit, so that any order of sum agrees.
_MARGIN = 1e-10
_PROJECTIONS = 30


class Region:
    """`lower <= matrix @ point <= upper`, from texts such as "a + 2 b <= 6" or "sum(zone*) = 3"."""

    def __init__(self, space: Space, constraints: Sequence[str]) -> None:
        self._space = space
        rows = [(*row, text) for text in constraints for row in _rows(text, space.whole)]
        self.matrix, self.lower, self.upper, texts = map(np.array, zip(*rows, strict=True))
        if isinstance(space, HeldSpace):
            self._hold(space, texts)
        self._sizes = np.abs(self.matrix) @ np.maximum(-space.lower, space.upper)
        self._is_whole = ~space.of_type("real")
        self._is_used = self.matrix.any(axis=0)

    def _hold(self, space: HeldSpace, texts: np.ndarray) -> None:
        """Move the held variables' share into the bounds, and refuse holds that leave no point."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        held = space.whole_point(np.zeros(len(space))).astype(float)
        sums, whole = self.matrix @ held, self.matrix
        self.matrix = np.zeros((len(whole), len(space)))
        self.matrix[:, : len(space.free)] = whole[:, space.free]
        bounds = np.array([self.lower, self.upper]) - sums
        rounding = _ROUNDING * (np.abs(whole) @ np.abs(held))
        self.lower, self.upper = np.where(np.abs(bounds) > rounding, bounds, 0)
        is_outside = ~self.matrix.any(axis=1) & ((self.lower > 0) | (self.upper < 0))

        def clash(rows: np.ndarray) -> bool:
            limits = LinearConstraint(self.matrix[rows], self.lower[rows], self.upper[rows])
            kinds, box = ~space.of_type("real"), Bounds(space.lower, space.upper)
            solved = milp(0 * space.lower, integrality=kinds, bounds=box, constraints=limits)
            return solved.x is None or bool(is_outside[rows].any())

        if clash(kept := np.arange(len(whole))):
            for row in range(len(whole)):
                kept = fewer if len(fewer := kept[kept != row]) and clash(fewer) else kept
            named = " and ".join(f'"{text}"' for text in dict.fromkeys(texts[kept].tolist()))
            raise InputError(f"with these values held, no point can meet {named}")

    def excess(self, points: np.ndarray) -> np.ndarray:
        """For each point and row: by how much its sum is too high, or, below 0, too low."""
        sums = points @ self.matrix.T
        excess = sums - sums.clip(self.lower, self.upper)
        rounding = _ROUNDING * (np.abs(points) @ np.abs(self.matrix.T))
        return np.where(np.abs(excess) > rounding, excess, 0)

    def holds(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(~self.excess(points).any(axis=-1))

    def mended(self, point: np.ndarray) -> np.ndarray:
        """The point if it meets the constraints, or else always the same near one that does."""
        if self.holds(point):
            return point
        random = np.random.default_rng(zlib.crc32(point.tobytes()))
        near = self.roughly_mended(point[None].astype(float), random)
        return (near[0] if len(near) else self._nearest(point, random)).astype(point.dtype)

    def roughly_mended(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Those of the points that a quick repair brings inside, after it."""
        points = self._projected(points)
        for _ in range(2 * int(self._is_used.sum()) if self._is_whole[self._is_used].any() else 0):
            broken = np.flatnonzero(~self.holds(points))
            if not len(broken):
                break
            points[broken] = self._projected(self._stepped(points[broken], random))
        return points[self.holds(points)]

    def _projected(self, points: np.ndarray) -> np.ndarray:
        """Move the reals onto each broken row in turn, each by its share of its range."""
        space, points = self._space, points.copy()
        widths = (space.upper - space.lower) * (self._is_used & ~self._is_whole)
        reach = (widths / (widths.max() or 1)) ** 2
        margins = _MARGIN * self._sizes * (self.lower < self.upper)
        for _ in range(_PROJECTIONS if reach.any() else 0):
            if not (is_broken := self.excess(points).any(axis=0)).any():
                break
            for row in np.flatnonzero(is_broken):
                excess = self.excess(points)[:, row, None]
                way = -np.sign(excess) * self.matrix[row] * reach
                way *= np.where(way > 0, points < space.upper, points > space.lower)
                slope = np.abs(way @ self.matrix[row])[:, None]
                length = (np.abs(excess) + margins[row]) / np.where(slope > 0, slope, np.inf)
                points = (points + length * way).clip(space.lower, space.upper)
        return points

    def _stepped(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Move one whole variable of each point, at random, towards one of its broken rows."""
        space, each = self._space, np.arange(len(points))
        excess = self.excess(points)
        rows = ((excess != 0) * random.random(excess.shape)).argmax(axis=1)
        excess, weights = excess[each, rows, None], self.matrix[rows]
        way = -np.sign(excess * weights) * self._is_whole
        room = np.where(way > 0, space.upper - points, points - space.lower) * (way != 0)
        chosen = ((room > 0) * random.random(points.shape)).argmax(axis=1)
        needed = np.abs(excess[:, 0]) / (np.abs(weights[each, chosen]) + 1e-300)
        steps = np.minimum(np.ceil(needed * random.uniform(0.5, 1, len(each))), room[each, chosen])
        points[each, chosen] += way[each, chosen] * steps
        return points

    def _nearest(self, point: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """By an integer program, whose further variables are the distances from the point."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import block_array, eye_array

        space, one = self._space, eye_array(len(point))
        rows = block_array([[self.matrix, None], [one, one], [-one, one]])
        free, given = np.full(len(point), np.inf), point.astype(float)
        costs = random.uniform(1, 1.1, len(point)) / (space.upper - space.lower).clip(min=1e-300)
        solved = milp(
            np.append(0 * given, costs * (space.upper > space.lower)),
            integrality=np.append(self._is_whole, 0 * given),
            bounds=Bounds(np.append(space.lower, 0 * given), np.append(space.upper, free)),
            constraints=LinearConstraint(
                rows, np.hstack([self.lower, given, -given]), np.hstack([self.upper, free, free])
            ),
            options={"mip_rel_gap": 0.5},
        )
        if solved.x is not None:
            near = solved.x[: len(point)].clip(space.lower, space.upper)
            near = self._projected(np.where(self._is_whole, near.round(), near)[None] + 0.0)[0]
            if self.holds(near):
                return np.asarray(near)
        raise InputError("no point was found that meets all the constraints within the bounds")


def _rows(text: str, space: Space) -> list[tuple[np.ndarray, float, float]]:
    """One for each comparison, of which `1 <= a + b <= 3` has two."""
    parts, rows = _COMPARISON.split(text.replace("−", "-")), []
    try:
        if len(parts) < 3:
            raise InputError("needs <=, >= or =")
        sides = [_sum(part, space) for part in parts[::2]]
        for sign, (left, right) in zip(parts[1::2], pairwise(sides), strict=True):
            if sign in "<>":
                raise InputError(f"cannot be strict: write {sign}= for {sign}")
            weights, bound = (left - right)[:-1], right[-1] - left[-1]
            if not (weights.any() and np.isfinite([*weights, bound]).all()):
                raise InputError("must name a variable, with finite numbers")
            lower = -np.inf if set(sign) & set("<≤") else bound
            rows.append((weights, lower, np.inf if set(sign) & set(">≥") else bound))
    except InputError as error:
        raise InputError(f'the constraint "{text}" {error.cause}') from error
    return rows


def _sum(text: str, space: Space) -> np.ndarray:
    """The weight of each variable, and then the constant."""
    names = (
        space.names.positions if space.names.given else {f"x{at}": at for at in range(len(space))}
    )
    listed = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    named = rf"(?:sum\((?P<pattern>[^()]*)\)|(?P<name>{listed})(?!\w))"
    factor = rf"(?:(?P<before>{_NUMBER})\s*\*?\s*)?{named}(?:\s*\*\s*(?P<after>{_NUMBER}))?"
    term = re.compile(rf"\s*(?P<sign>[-+]?)\s*(?:{factor}|(?P<constant>{_NUMBER})(?![\w.]))\s*")
    weights, at = np.zeros(len(space) + 1), 0
    while at < len(text) or not at:
        found = term.match(text, at)
        if not found or (at and not found["sign"]):
            rest = text[at:].strip()
            raise InputError(
                f'is no sum of known variables from "{rest}" on' if rest else "lacks a side"
            )
        chosen = (
            [found["name"]]
            if found["name"]
            else fnmatch.filter(names, (found["pattern"] or "").strip())
        )
        if not (chosen or found["constant"]):
            raise InputError(f"has no variable like {found['pattern']}")
        for variable in (space[names[name]] for name in chosen):
            if variable.type == "choice" or variable.when:
                raise InputError(
                    f"names {variable.name}, which is a choice or does not always apply"
                )
        numbers = (float(found[key] or 1) for key in ("before", "after", "constant"))
        weight = np.prod([*numbers, -1 if found["sign"] == "-" else 1])
        weights[[names[name] for name in chosen] or -1] += weight
        at = found.end()
    return weights
