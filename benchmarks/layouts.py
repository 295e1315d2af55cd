"""How readable line diagrams are, and how far they move when the table grows.

    python benchmarks/layouts.py [FOLDER OF CONTEXTS]

Every context of up to 12,000 concepts in the folder's expected.csv is drawn.
"""

import csv
import sys
import time
from pathlib import Path

import numpy as np

from fca.context.context import Context
from fca.context.formats import read_context
from fca.diagram.diagram import Diagram, draw
from fca.diagram.measures import crossings, slopes, touches
from fca.diagram.options import View
from fca.diagram.placement import covering

CONTEXTS = Path(__file__).parents[2] / "shared" / "data" / "contexts"
MOST_DRAWN, MOST_GROWN = 12_000, 70


def measures(diagram: Diagram) -> list[int]:
    drawing = diagram.part.order, diagram.positions
    covered = covering(*drawing, diagram.label_boxes)
    return [slopes(*drawing), crossings(*drawing), touches(*drawing), covered]


def growth(context: Context) -> list[float]:
    """The share of old nodes that move as each attribute, then each object, is put back."""
    rows, columns = (np.arange(count) for count in context.shape)
    smaller = [context.sub(attributes=np.delete(columns, one).tolist()) for one in columns[:6]]
    smaller += [context.sub(objects=np.delete(rows, one).tolist()) for one in rows[:6]]
    shares = []
    for part in smaller:
        before = draw(part)
        after = draw(context, arrangement=before.arrangement())
        distances = np.abs(before.positions[:, None] - after.positions).sum(axis=2)
        shares.append(float((distances.min(axis=1) > 0.01).mean()))
    return shares


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else CONTEXTS
    with (folder / "expected.csv").open(encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream) if row["concepts"].isdecimal()]
    print("| context | concepts | additive | layered | additive s |\n|---|---|---|---|---|")
    moved = []
    for row in sorted(rows, key=lambda row: int(row["concepts"])):
        if not 1 < int(row["concepts"]) <= MOST_DRAWN:
            continue
        context = read_context(folder / row["file"])
        layered = draw(context, View("layered"))
        started = time.process_time()
        additive = draw(context, View("additive"))
        seconds = time.process_time() - started
        cells = (" / ".join(f"{one:,}" for one in measures(own)) for own in (additive, layered))
        print(f"| {row['file']} | {len(additive.part):,} | {' | '.join(cells)} | {seconds:.2f} |")
        moved += growth(context) if len(additive.part) <= MOST_GROWN else []
    still, mean = np.mean(np.array(moved) == 0), np.mean(moved)
    print(f"\nOf {len(moved)} additions, {still:.0%} move no node; {mean:.1%} of nodes move.")


if __name__ == "__main__":
    main()
