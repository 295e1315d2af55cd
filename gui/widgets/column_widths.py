"""Sharing a table's width, so that no cell is cut while another column has room to spare."""

from collections.abc import Sequence
from typing import NamedTuple


class Need(NamedTuple):
    """Of one column, in pixels."""

    # Below this, the table scrolls sideways instead.
    least: int
    # Enough for its widest cell.
    whole: int
    # What it takes when there is room; None takes a share of all that is left.
    usual: int | None


def share_width(needs: Sequence[Need], room: int) -> list[int]:
    widths = [need.least for need in needs]
    growing = [need.usual is None for need in needs]
    goals = (
        [need.whole for need in needs],
        [max(need.whole, need.usual or 0) for need in needs],
        [room if grows or not any(growing) else 0 for grows in growing],
    )
    for goal in goals:
        _fill(widths, goal, room - sum(widths))
    return widths


def _fill(widths: list[int], goals: Sequence[int], spare: int) -> None:
    """Max-min fair sharing: those that lack least are served in full, and the rest equally."""
    lacking = sorted(
        (goal - width, place)
        for place, (width, goal) in enumerate(zip(widths, goals, strict=True))
        if goal > width
    )
    for served, (lack, place) in enumerate(lacking):
        given = max(min(lack, spare // (len(lacking) - served)), 0)
        widths[place] += given
        spare -= given
