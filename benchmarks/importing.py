"""Time the import of public benchmark results, and compare their ERTs with cocopp's.

    python benchmarks/importing.py [--data FOLDER] [--peer-python PYTHON]

FOLDER holds ert.csv, coco/, ioh/ and aslib/. PYTHON is an interpreter that has cocopp, which
is then timed on a scratch copy of each COCO archive.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from fca.advisor.performance.importing import import_results
from fca.advisor.performance.scores import TARGETS
from fca.advisor.performance.sheet import read_table
from solver.experiments.performance import PerformanceTable

REPEATS = 3
# cocopp asks the network for its list of archives when it is imported; this keeps it offline.
PEER = f"""
import socket, sys, time, warnings
def offline(*arguments, **options):
    raise OSError("offline")
socket.getaddrinfo = socket.socket.connect = offline
warnings.simplefilter("ignore")
import cocopp
start = time.process_time()
for data in cocopp.pproc.DataSetList(sys.argv[1]):
    data.detERT({list(TARGETS)})
print(time.process_time() - start)
"""


def timed_import(path: Path) -> float:
    start = time.process_time()
    import_results(path).table()
    return time.process_time() - start


def peer_seconds(python: str, archive: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(archive, scratch)
        command = [python, "-c", PEER, archive.name]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=True)
    return float(done.stdout.split()[-1])


def agreement(table: PerformanceTable, published: PerformanceTable) -> str:
    known = {cell[:4]: cell.ert for cell in published.cells()}
    pairs = [(cell.ert, known[cell[:4]]) for cell in table.cells() if cell[:4] in known]
    return f"{np.isclose(*np.array(pairs).T, rtol=1e-6).sum()} of {len(pairs)}" if pairs else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[2] / "shared/data/benchmarks"
    parser.add_argument("--data", type=Path, default=default)
    parser.add_argument("--peer-python")
    options = parser.parse_args()
    published = read_table(options.data / "ert.csv")
    paths = [path for kind in ("coco", "ioh", "aslib") for path in options.data.glob(f"{kind}/*")]
    print("| results | holds | notes | ERTs equal to cocopp's | CPU s | cocopp, CPU s | ratio |")
    print("|---|---|---|---|---|---|---|")
    for path in [*sorted(paths), options.data / "ert.csv"]:
        seconds = float(np.median([timed_import(path) for _ in range(REPEATS)]))
        imported = import_results(path)
        equal = "" if path.suffix == ".csv" else agreement(imported.table(), published)
        peer = ratio = ""
        if options.peer_python and path.suffix == ".tgz":
            theirs = peer_seconds(options.peer_python, path)
            peer, ratio = f"{theirs:.2f}", f"{theirs / seconds:.1f}×"
        cells = (path.name, imported.parts[0].summary, len(imported.notes), equal)
        print("|", " | ".join(map(str, (*cells, f"{seconds:.3f}", peer, ratio))), "|")


if __name__ == "__main__":
    main()
