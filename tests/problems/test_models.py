"""Models as other tools write them, against those tools or the objective written out."""

import json
import lzma
import threading

import dimod
import networkx as nx
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from dimod.serialization import coo

from solver import InputError, Progress, Workspace, from_coefficients, read_problem, save_problem
from solver.problems.formats import source
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.table import FORMATS
from solver.problems.readers import AmbiguousFormat
from solver.runtime.progress import Cancelled
from tests.problems.oracles import named_values, solutions, values_of, written_out

BIG = 2**62 + 1
LP = """\\ packing, by José
Maximize
 obj: 3 tent + 2 stove - gas + 2 one + 1.5 + [ 8 stove * gas + 2 tent ^2 + 2 one * gas ] / 2
Subject To
 weight: 0.1 tent + 0.2 stove + 0.3 gas + one <= 1.3
 tent + stove + gas >= 1
Bounds
 one = 1
 0 <= gas <= 1
Binary
 tent stove
General
 gas
End
"""
MPS = """*SENSE:Maximize
NAME
ROWS
 N  obj
 E  pick
 G  some
COLUMNS
    MARK 'MARKER' 'INTORG'
    a obj 2 pick 1
    b obj -1 pick 1
    b some 1
    c obj 4 some 1
    MARK 'MARKER' 'INTEND'
RHS
    RHS pick 1 some 1
BOUNDS
 BV BND a
 BV BND b
 FX BND c 1
QUADOBJ
    a c 3
ENDATA
"""
OPB = f"""* #variable= 3 #constraint= 2
min: +{BIG} x1 -2 ~x2 x3 +5 x1 ~x2 x3
 +3 ~x1 ~x3 ;
+1 x2 ~x1 +2 x3 -1 ~x2 >= 1 ;
@few -1*x1 -1*x2 -1*x3 >= -2;
"""


def packing(tent, stove, gas):
    is_valid = 1 <= tent + 2 * stove + 3 * gas <= 3
    return 4 * tent + 2 * stove + 3.5 + 4 * stove * gas if is_valid else None


def products(a, b, c):
    value = BIG * a - 2 * (1 - b) * c + 5 * a * (1 - b) * c + 3 * (1 - a) * (1 - c)
    return value if b * (1 - a) + 2 * c - (1 - b) >= 1 and a + b + c <= 2 else None


MODELS = {
    "packing.lp": (LP, "max", ["tent", "stove", "gas"], packing),
    "indexed.lp": (
        "Minimize\n x[0,a-b] + [ 4 x[0,a-b] * y[1][2] ] / 2\nSubject To\n"
        " one[0]: x[0,a-b] + y[1][2] >= 1\nBinaries\n x[0,a-b] y[1][2]\nEnd\n",
        "min",
        ["x[0,a-b]", "y[1][2]"],
        lambda x, y: x + 2 * x * y if x or y else None,
    ),
    "pick.mps": (MPS, "max", "abc", lambda a, b, c: 5 * a - b + 4 if a != b and c else None),
    "products.opb": (OPB, "min", ["x1", "x2", "x3"], products),
    "decision.opb": (
        "+1 x1 +1 x2 = 1 ;\n",
        "min",
        ["x1", "x2"],
        lambda a, b: None if a == b else 0,
    ),
    "named.wcnf": (
        f"c 1 on\nc 2 off\nc 2 clauses are soft\nc 0 none\np wcnf 3 3 {BIG + 1}\n"
        f"{BIG + 1} 1 2 0\n{BIG} -1 0\n5 -2 3 0\n",
        "min",
        ["on", "off", "3"],
        lambda a, b, c: BIG * a + 5 * (b and not c) if a or b else None,
    ),
    "large.mc": (
        f"3 3\n1 2 {BIG}\n2 3 1\n1 2 2\n",
        "max",
        [1, 2, 3],
        lambda a, b, c: (BIG + 2) * (a != b) + (b != c),
    ),
    "thousands.mc": (
        "3 2\n1;2;1.200\n2;3;2,5\n",
        "max",
        [1, 2, 3],
        lambda a, b, c: 1200 * (a != b) + 2.5 * (b != c),
    ),
    "weighted.graph": (
        "% METIS\n3 1 10\n4 3\n% alone\n2\n1 1\n",
        "min",
        [1, 2, 3],
        lambda a, b, c: 4 * a + 2 * b + c if a or c else None,
    ),
    "lonely.graph": (
        "4 2\n3 4\n\n% remark\n1\n1\n",
        "min",
        [1, 2, 3, 4],
        lambda a, b, c, d: a + b + c + d if a or (c and d) else None,
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_keeps_its_meaning_in_any_dress_and_when_stored(write, tmp_path, name):
    content, sense, names, objective = MODELS[name]
    expected = written_out(names, objective)
    windows = "\ufeff" + content.replace("\n", "\r\n")
    paths = [write(name + ".xz", lzma.compress(windows.encode()))]
    paths += [write(name, content.encode("latin-1"))]
    paths += [] if name.endswith(".mc") else [write("unnamed.txt", content)]
    problems = [read_problem(path) for path in paths]
    save_problem(problems[0], tmp_path / "saved.json")
    problems.append(read_problem(tmp_path / "saved.json"))
    with Workspace(tmp_path / "stored.db") as workspace:
        problems.append(workspace.instances.get(workspace.instances.add(problems[0])))
    for problem in problems:
        assert (problem.sense, named_values(problem)) == (sense, expected)
        assert list(problem.constraints.names) == list(problems[0].constraints.names)


def test_an_auxiliary_variable_cannot_differ_from_its_product(write):
    problem = read_problem(write("a.opb", OPB))
    assert (problem.shown, problem.size, list(problem.constraints.names)) == (3, 4, ["1", "few"])
    for solution in solutions(4):
        assert problem.violations(solution) or (problem.completed(solution) == solution).all()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.lp",
            LP.replace("gas <= 1\nB", "gas <= 4e9\nB"),
            "stove·gas may exceed",
        ),
        (
            "a.lp",
            LP.replace(" tent stove\n", " tent\n"),
            "stove·gas needs a lower and an upper bound",
        ),
        ("a.lp", LP.replace("3 tent", f"{BIG} tent"), "line 3: .* would be rounded"),
        ("a.mps", MPS.replace("b some", "b nowhere"), "nowhere"),
        ("a.mps", MPS[:-40], "line 18: is cut short"),
        ("a.opb", OPB[:-3], "line 5: the last statement"),
        ("a.opb", OPB.partition("@")[0], "promises 2 constraints"),
        ("a.opb", "+1 x1 +1.x2 >= 1;", "line 1: expected a number"),
        ("a.opb", f"+{BIG} x1 >= 1;", r"constraint 1: .*2\^53"),
        ("a.mc", "6 6 3\n1 2 1\n3 4 1\n5 6 1\n", "line 1: could be an edge or counts"),
        ("a_maxcut.edges", "4 6\n1 2\n1 3\n1 4\n", "promises 6 edges"),
        ("a.json", "[[1, 2], [3]]", "square matrix"),
        ("a.npy", b"\x93NUMPY\x01\x00junk", "square matrix"),
        ("a.graph", "3 2\n2 3\n1\n2\n", "only one of its two"),
        ("a_maxcut.csv", "Pupil,Friend\nann,bob\nbob,cy\n", "line 1: could be an edge or"),
        ("a.qubo", "1 2 3 4\n5 6 7\n8 9 1 2\n3 4 5 6\n", "line 1: expected an edge"),
        ("a_maxcut.csv", "from,to,km\nann,bob,NA\nbob,cy,1\n", "line 2: expected a weight"),
        ("a_maxcut.csv", "a,b,\nb,c,1\nc,d,2\nd,e,2\n", "line 1: expected an edge"),
        ("a_maxcut.csv", "from,to,km,fare\nann,bob,1,2\n", '"km" or "fare" could be the weight'),
        ("a_maxcut.csv", "from,to\nAnn,Bob\nann,Cy\n", "could be one node or two"),
        ("a.csv", "1,2,3,4\n5,,7,8\n8,9,1,2\n3,4,5,6\n", "line 2: .*write 0 for a blank"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_what_would_change_a_model_is_refused(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_problem(write(name, content))


@pytest.mark.parametrize("vartype", ["BINARY", "SPIN"])
def test_dimod_files_give_dimods_energies(write, vartype):
    model = dimod.generators.ran_r(3, 4, seed=1).change_vartype(vartype)
    model.add_linear(2, 1.5)
    model.offset = 0
    values = solutions(4).astype(int) * (1 + (vartype == "SPIN")) - (vartype == "SPIN")
    energies = model.energies((values, range(4))).tolist()
    assert values_of(read_problem(write("a", coo.dumps(model, vartype_header=True)))) == energies
    bare = write("a.coo", coo.dumps(model))
    with pytest.raises(AmbiguousFormat):
        read_problem(bare)
    assert values_of(read_problem(bare, "coo-spin" if vartype == "SPIN" else "coo")) == energies
    model.relabel_variables({0: ("x", 0), 1: "y"})
    problem = read_problem(write("a.json", json.dumps(model.to_serializable())))
    for bits in solutions(4):
        sample = {k: v or -(vartype == "SPIN") for k, v in problem.by_name(bits).items()}
        assert problem.evaluate(bits) == model.energy(sample)


def write_csv(graph, path):
    rows = [
        f"{u};{v};{str(weight).replace('.', ',')}" for u, v, weight in graph.edges.data("weight")
    ]
    path.write_text("\n".join(["Roads", "", "from;to;km", *rows]))


@pytest.mark.parametrize(
    "nodes", [["carol", "e", "h", "p", "7"], [0, 1, 2, 3, 4], [3, 10, 4, 8, 9]]
)
@pytest.mark.parametrize(
    ("writer", "is_weighted"),
    [
        (nx.write_edgelist, True),
        (nx.write_weighted_edgelist, True),
        (write_csv, True),
        (lambda graph, path: nx.write_edgelist(graph, path, data=False), False),
        (lambda graph, path: nx.write_edgelist(graph, path, delimiter=",", data=False), False),
    ],
)
@pytest.mark.parametrize("is_large", [False, True])
def test_edge_lists_give_networkxs_cuts(
    tmp_path, monkeypatch, nodes, writer, is_weighted, is_large
):
    monkeypatch.setattr(source, "_KEPT_BYTES", 8 if is_large else 10**6)
    graph = nx.relabel_nodes(nx.house_graph(), dict(enumerate(nodes)))
    nx.set_edge_attributes(graph, {edge: at + 1.5 for at, edge in enumerate(graph.edges)}, "weight")
    writer(graph, path := tmp_path / "house.txt")
    with pytest.raises(AmbiguousFormat, match="maxcut"):
        read_problem(path)
    for side, value in named_values(read_problem(path, "maxcut")).items():
        assert side <= set(nodes)
        assert value == nx.cut_size(graph, side, weight="weight" if is_weighted else None)
    covers = named_values(read_problem(path, "vertexcover")).values()
    assert min(filter(None, covers)) == 3


def test_a_header_finds_an_edges_columns(write):
    sheet = "Weight,note,Target,Source\n2,old,b,a\n3,,c,b\n"
    expected = written_out("abc", lambda a, b, c: 2 * (a != b) + 3 * (b != c))
    assert named_values(read_problem(write("a.csv", sheet), "maxcut")) == expected


Q = np.array([[-3, 2, 0, 1], [0, 1, -4, 0], [5, 0, 0, 2], [0, 0, 1.5, -1]])


def quadratic_form(matrix):
    return [bits @ matrix @ bits for bits in solutions(len(matrix))]


@pytest.mark.parametrize("matrix", [Q, Q + Q.T, np.triu(Q)])
def test_a_matrix_is_its_quadratic_form(write, tmp_path, matrix):
    rows = [",".join(map(str, row)) for row in matrix.tolist()]
    names = ["cash", "b 2", "3M", "d"]
    texts = {
        "plain": rows,
        "sized": ["4", *(row.replace(",", " ") for row in rows)],
        "pandas": [",0,1,2,3", *(f"{at},{row}" for at, row in enumerate(rows))],
        "named": ["Risk", ",".join(["", *names]), *map(",".join, zip(names, rows, strict=True))],
        "headed": [",".join(names), *rows],
    }
    paths = [write(f"{key}.csv", "\n".join(lines)) for key, lines in texts.items()]
    book = openpyxl.Workbook()
    for row in [names, *matrix.tolist()]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    for at, path in enumerate([*paths, tmp_path / "book.xlsx"]):
        problem = read_problem(path)
        assert values_of(problem) == quadratic_form(matrix)
        assert list(problem.names) == (
            names if at > 2 else ["1", "2", "3", "4"] if at < 2 else list("0123")
        )
    np.save(tmp_path / "q.npy", matrix)
    for path in (tmp_path / "q.npy", write("q.json", json.dumps(matrix.tolist()))):
        assert values_of(read_problem(path)) == quadratic_form(matrix)
    for stored in (matrix, scipy.sparse.coo_array(matrix)):
        scipy.io.mmwrite(tmp_path / "q.mtx", stored)
        assert values_of(read_problem(tmp_path / "q.mtx", "qubo")) == quadratic_form(matrix)


def test_an_adjacency_matrix_is_asked_about_and_counts_each_edge_once(tmp_path):
    graph = nx.house_graph()
    np.savetxt(tmp_path / "dense.txt", nx.to_numpy_array(graph), "%d")
    for symmetry in ("general", "symmetric"):
        path = tmp_path / f"{symmetry}.mtx"
        scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph), field="pattern", symmetry=symmetry)
    cuts = [nx.cut_size(graph, np.flatnonzero(bits).tolist()) for bits in solutions(5)]
    for path in tmp_path.glob("*.*tx*"):
        with pytest.raises(AmbiguousFormat, match="vertexcover"):
            read_problem(path)
        assert values_of(read_problem(path, "maxcut")) == cuts


def test_a_large_model_is_read_in_blocks(write, monkeypatch):
    monkeypatch.setattr(source, "_KEPT_BYTES", 8)
    monkeypatch.setattr(source, "BLOCK", 8)
    assert named_values(read_problem(write("a.lp", LP))) == written_out(
        MODELS["packing.lp"][2], packing
    )


def test_cancelling_stops_a_reader_that_is_stuck_in_a_library(write, monkeypatch):
    progress, released = Progress(), threading.Event()

    def stuck(*_arguments):
        progress.cancel()
        released.wait()

    monkeypatch.setattr(source, "_KEPT_BYTES", 8)
    monkeypatch.setattr("solver.problems.families.merged_edges", stuck)
    with pytest.raises(Cancelled):
        read_problem(write("a.mc", "3 1\n1 2 1\n"), progress=progress)
    released.set()


def test_a_new_format_is_one_entry(write, monkeypatch):
    costs = InstanceFormat(
        name="costs",
        description="A cost for each bit",
        suffixes=(".costs",),
        fit=lambda file: FormatFit.CERTAIN if file.start.startswith("costs") else FormatFit.NO,
        read=lambda file: from_coefficients(file.text.rows().values),
    )
    monkeypatch.setitem(FORMATS, costs.name, costs)
    assert values_of(read_problem(write("a", "costs\n3\n4\n"))) == [0, 4, 3, 7]
