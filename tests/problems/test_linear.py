"""Whatever a model's file says is honoured, or refused by name."""

from fractions import Fraction
from itertools import product

import dimod
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver import InputError, from_coefficients, from_dimod, read_problem, solve
from solver.problems.formats import lp as lp_format
from solver.problems.formats import mps as mps_format
from solver.problems.formats.source import InstanceFile
from solver.problems.helper_variables import presolved
from solver.problems.linear import as_problem
from solver.runtime.progress import Progress
from tests.problems.oracles import named_values, written_out


def lp(rows="", sections="", objective="4 a + 2 b + c"):
    return f"Maximize\n {objective}\nSubject To\n {rows}\n{sections}\nBinaries\n a b c\nEnd\n"


def mps(head="", rows="", columns="", tail="", bounds=""):
    """Minimise 4a + 2b + c, with a + b + c <= 2."""
    entries = "".join(f" {x} cost {v} cap 1\n" for x, v in zip("abc", (4, 2, 1), strict=True))
    return (
        f"NAME m\n{head}\nROWS\n N cost\n L cap\n{rows}\nCOLUMNS\n"
        f" M 'MARKER' 'INTORG'\n{entries} M 'MARKER' 'INTEND'\n{columns}\n"
        f"RHS\n rhs cap 2\n{tail}\nBOUNDS\n{bounds}\nENDATA\n"
    )


def worth(a, b, c):
    return 4 * a + 2 * b + c


def where(holds, objective=worth):
    return lambda *bits: objective(*bits) if holds(*bits) else None


def capped(objective=worth, least=0):
    return where(lambda *bits: least <= sum(bits) <= 2, objective)


def paired(weight):
    return capped(lambda a, b, c: worth(a, b, c) + weight * a * b + 3 * c)


def never(*_bits):
    return None


LP_FILES = {
    "lazy rows": (lp("a + b + c <= 2", "Lazy Constraints\n a + b + c >= 1"), capped(least=1)),
    "a range": (lp("r : 1 <= a + b + c <= 2"), capped(least=1)),
    "a range downwards": (lp("2 >=\n a + b + c\n >= 1"), capped(least=1)),
    "an open range": (lp("-inf <= a + b + c <= 2"), capped()),
    "a bound first": (lp("2 >= a + b + c"), capped()),
    "no spaces": (lp("r:a+b+c=<2", objective="o:4a+2*b+1e0c"), capped()),
    "a constant on the left": (lp("a + b + 1.1 + c <= 3.1"), capped()),
    "a repeated term": (lp("0.1 a + 0.2 a + 0.3 b + 0.3 c + a - a <= 0.6"), capped()),
    "a bound shifted in floats": (lp("a + b + c <= 1.9999999999999996"), capped()),
    "a bound that is not whole": (lp("a + b + c <= 2.9999999"), capped()),
    "a product in a row": (lp("[ a * b ] + c <= 0"), where(lambda a, b, c: not (a * b + c))),
    "brackets": (
        lp("a + b + c <= 2", objective="4 a - [ - 6 a * b ] / 2 + 2 b + [ 6 c ^ 2 ]/2 + c"),
        paired(3),
    ),
    "an empty row": (lp("r: >= -1\n 0 <= 1\n - a - b - c >= -2"), capped()),
    "an empty row that fails": (lp("r: 0 >= 1"), never),
    "a fixed column": (lp("a + b + c + 1.1 k <= 3.1", "Bounds\n k = 1"), capped()),
    "a column fixed by rows": (lp("a + b + c + 0.1 k <= 2.3\n 2 k >= 6\n k <= 3"), capped()),
    "a column that rows cannot fix": (lp("a + k <= 9\n b + k <= 9\n k = 2\n k = 3"), never),
    "a column with crossed bounds": (lp("a + k <= 9", "Bounds\n 2 <= k <= 1"), never),
    "a slack": (lp("a + b + c + 0.1 s = 2", "Bounds\n s <= 10"), capped(least=1)),
    "a negative slack": (lp("a + b + c - s = 2", "Bounds\n -1 <= s <= 0"), capped(least=1)),
    "an integer slack": (lp("a + b + c + s = 2", "Generals\n s"), capped()),
    "an objective variable": (
        lp("z - 8 a - 4 b - 2 c = 0\n a + b + c <= 2", "Bounds\n z free", "0.5 z"),
        capped(),
    ),
    "a bounded objective variable": (
        lp("z - 4 a - 2 b - c <= 0", "Bounds\n z >= 3", "z"),
        where(lambda *bits: worth(*bits) >= 3),
    ),
    "a column only in the objective": (
        lp("a + b + c <= 2", "Bounds\n k <= 3\n -infinity <= idle", "4 a + 2 b + c + k - 3"),
        capped(),
    ),
    "an integer that a row makes a bit": (
        "max\n 4 a + 2 b + c\nst\n a + b + c <= 2\n c <= 1\nbin\n a b\ngen\n c\nsemi\nend",
        capped(),
    ),
}
FIXED = """NAME          two words
ROWS
 N  all cost
 L  the cap
COLUMNS
    MARKER                 'MARKER'                 'INTORG'
    a         all cost            4.   the cap             1.
    b         all cost           2D0   the cap             1.
    c         all cost            1.   the cap             1.
    MARKER                 'MARKER'                 'INTEND'
RHS
              the cap             2.
ENDATA
"""
MPS_FILES = {
    "a sense on one line": (mps("OBJSENSE MAXIMIZE"), "max", capped()),
    "a sense below": (mps("OBJSENSE\nmax"), "max", capped()),
    "PuLP's remark": ("*SENSE:Maximize\n" + mps(), "max", capped()),
    "a sense beside the remark": ("*SENSE:Maximize\n" + mps("OBJSENSE\n MIN"), "min", capped()),
    "another remark": ("* 3 sites (maximum)\n" + mps(), "min", capped()),
    "a second row of type N": (mps(rows=" N risk", columns=" a risk 9"), "min", capped()),
    "a named objective": (
        mps("OBJNAME\n risk", " N risk", " a risk 9", " rhs risk -1 cost 7"),
        "min",
        capped(lambda a, b, c: 9 * a + 1),
    ),
    "a range": (mps(tail="RANGES\n rng cap -1"), "min", capped(least=1)),
    "a range below an equality": (
        mps(tail="RANGES\n cap -1").replace(" L cap", " E cap"),
        "min",
        capped(least=1),
    ),
    "a lazy row": (
        mps(rows="LAZYCONS 2\n G RHS", columns=" a RHS 1 $ why", tail=" rhs RHS 1"),
        "min",
        where(lambda a, b, c: a and b + c < 2),
    ),
    "a constant by a row": (
        mps(rows=" E one", columns=" NAME cost 10 one 1", tail=" rhs one 1"),
        "min",
        capped(lambda *bits: worth(*bits) + 10),
    ),
    "bounds without a vector": (
        mps(bounds=" BV a\n BV b 1\n FX c 0"),
        "min",
        where(lambda a, b, c: not c),
    ),
    "a triangle": (mps(tail="QUADOBJ\n a b 5\n c c 6"), "min", paired(5)),
    "a matrix": (mps(tail="QMATRIX\n a b 5\n b a 5\n c c 6"), "min", paired(5)),
    "a section of products": (mps(tail="QSECTION cost\n a b 5\n c c 6"), "min", paired(5)),
    "spaces in names": (FIXED, "min", capped()),
}
OTHER_FILES = {
    "a.opb": (
        "min: +4 a +2 b +1 c ; * x9 ; 1\n-1 a -1*b -1 * c >= -2 ; * 1\n+1 a >= 0 ;",
        "min",
        capped(),
    ),
    "scip.opb": (
        "*   Obj. scale : -0.1\n*   Obj. offset : 10\nmin: -40 a -20 b -10 c -10 ;\n",
        "max",
        worth,
    ),
    "a.wcnf": ("c 1 a\nc 2 b\nc 3 c\nh 0\n1 1 2 3 0\n", "min", never),
    "a.json": (
        '{"variables": 3, "sense": "min", "names": ["a", "b", "c"],'
        ' "clauses": [{"variables": [], "wanted": [], "hard": true}]}',
        "min",
        never,
    ),
}
FILES = {
    **{f"{name}.lp": (text, "max", values) for name, (text, values) in LP_FILES.items()},
    **{f"{name}.mps": case for name, case in MPS_FILES.items()},
    **OTHER_FILES,
}


@pytest.mark.parametrize("name", FILES)
def test_what_a_file_says_is_honoured(write, name):
    text, sense, objective = FILES[name]
    problem = read_problem(write(name, text))
    expected = written_out("abc", objective)
    if not problem.space.is_binary:
        # The user's own columns stay. A model with products would have them taken out.
        best = {"max": max, "min": min}[sense]({*expected.values()} - {None}, default=None)
        assert solve(problem).best == best
        reader = lp_format if name.endswith(".lp") else mps_format
        model = reader.read_model(InstanceFile(write(name, text), Progress()))
        problem = as_problem(presolved(model))
    assert (problem.sense, named_values(problem)) == (sense, expected)


@pytest.mark.parametrize(
    "name", ["name", "RHS", "End", "st", "bounds", "bin", "free", "inf", "x[1234567890123456789]"]
)
@pytest.mark.parametrize(
    "text",
    [
        "Maximize\n A + 2 b\nSubject To\n A + b <= 1\nBounds\n A <= 1\nBinaries\n A b\nEnd",
        "Maximize\nOBJ: A + 2 b\nSubject To\nA: A + b <= 1\nBinaries\nA\nb\nEnd",
        "OBJSENSE MAX\nROWS\n N o\n L A\nCOLUMNS\n A o 1\n A A 1\n b o 2 A 1\nRHS\n A 1\n"
        "BOUNDS\n BV B A\n BV B b\nENDATA".replace("MAX", "max").replace("ENDATA", "endata"),
    ],
    ids=["indented", "flush", "mps"],
)
def test_a_variable_may_have_a_keywords_name(write, name, text):
    problem = read_problem(write("model", text.replace("A", name)))
    expected = written_out([name, "b"], lambda a, b: None if a and b else a + 2 * b)
    assert (problem.sense, named_values(problem)) == ("max", expected)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.lp", lp("r: a = 1 -> b + c <= 1"), "line 4: has indicator constraints"),
        ("a.lp", lp("", "SOS\n s: S1:: a:1 b:2"), "line 6: has SOS"),
        ("a.lp", lp("", "Semi-Continuous\n a"), "semi-continuous"),
        ("a.lp", lp("", "General Constraints\n g: a = MAX ( b , c )"), "general constraints"),
        ("a.lp", lp("", "PWLObj\n a: (0, 0) (1, 1)"), "piecewise"),
        ("a.lp", lp().replace("Maximize", "Maximize multi-objectives"), "several objectives"),
        ("a.lp", lp("", "Minimize\n a"), "several objectives"),
        ("a.lp", lp("a + b <= 1 - c\n - a <= 0"), "line 4: expected only a number on the right"),
        ("a.lp", lp("[ a * b * c ] <= 0"), "neither linear nor quadratic"),
        ("a.lp", lp("a + 3 2nd <= 1"), "'2nd' cannot begin with a digit"),
        ("a.lp", lp("a + 2,5 b <= 1"), "line 4: cannot make sense of '2,5'"),
        ("a.lp", lp("a <= 1", "Declarations\n a b"), "line 6: expected"),
        ("a.lp", lp()[:-4], "cut short"),
        ("a.lp", lp() + "Bounds\n a = 0", "more after End"),
        ("a.lp", "max: 3 a;\nc1: a <= 1;\n", "lp_solve"),
        ("a.mps", mps("OBJSENSE\n UP"), "OBJSENSE|unknown section 'UP'"),
        ("a.mps", mps("OBJNAME risk"), "'risk' is no row of type N"),
        ("a.mps", mps(rows=" N risk 1 1 0 0"), "several objectives"),
        ("a.mps", mps(rows=" G cap"), "line 6: the row 'cap' is given twice"),
        ("a.mps", mps(tail=" other cap 1"), "two RHS vectors"),
        ("a.mps", mps(tail=" rhs cap 1"), "two values in RHS"),
        ("a.mps", mps(tail="SOS\n S1 SOS s 1\n a 1"), "SOS"),
        ("a.mps", mps(tail="INDICATORS\n IF cap a 1"), "indicator"),
        ("a.mps", mps(tail="BRANCH\n UP a 1"), "unknown section 'BRANCH'"),
        ("a.mps", mps(bounds=" SC B a 1"), "semi-continuous"),
        ("a.mps", mps() + "QUADOBJ\n a b 1\n", "QUADOBJ after ENDATA"),
        ("a.opb", "+1 x1 * at most one\n >= 0 ;", "a \\* within a statement"),
        ("a.opb", "+1 x1-2 x2 >= 0 ;", "x1-2"),
        ("a.opb", "+1 000 x1 >= 0 ;", "expected a variable"),
        ("a.wbo", "soft: 6 ;\n[2] +1 x1 >= 1 ;", "soft constraints"),
        ("a.coo", "# vartype=INTEGER\n0 1 2\n", "vartype INTEGER"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_what_is_not_honoured_is_refused_by_name(write, name, text, message):
    with pytest.raises(InputError, match=message):
        read_problem(write(name, text))


def test_coo_has_no_line_of_counts(write):
    text = "# vartype=BINARY\n5 5 4\n0 1 -1\n1 2 -1\n2 3 -1\n3 4 -1\n"
    values = named_values(read_problem(write("a.coo", text)))
    assert (values[frozenset(range(5))], values[frozenset(range(6))]) == (-4, 0)


def test_opb_may_count_from_x0(write):
    text = "* #variable= 3 #constraint= 0\nmin: +1 x1 +1 x0 ;\n"
    assert list(read_problem(write("a.opb", text)).names) == ["x0", "x1", "x2"]


@pytest.mark.parametrize("text", ["h 0\n1 1 0\n", "h 0\n", "p wcnf 1 2 9\n9 0\n1 1 0\n"])
def test_an_empty_hard_clause_is_unsatisfiable(write, cli, tmp_path, text):
    cli("solve", write("a.wcnf", text), "--out", tmp_path / "a.maxsat")
    assert (tmp_path / "a.maxsat").read_text() == "s UNSATISFIABLE\n"


@st.composite
def decimal_rows(draw):
    """Three coefficients and a fixed term, with a bound that some setting meets exactly."""
    unit = Fraction(10) ** draw(st.integers(-4, 2))
    numbers = st.integers(-99, 99)
    weights = [draw(numbers) * draw(st.sampled_from([1, unit])) for _ in range(3)]
    factor, fixed = draw(numbers) * unit, Fraction(draw(numbers), 10)
    bound = sum(weight * draw(st.integers(0, 1)) for weight in weights) + factor * fixed
    bound += draw(st.sampled_from([0, 0, unit / 10, -unit / 10]))
    return weights, factor, fixed, draw(st.sampled_from(["<=", ">=", "=="])), bound


@settings(max_examples=60, deadline=None, derandomize=True)
@given(decimal_rows())
def test_fixing_and_shifting_agree_with_exact_decimals(tmp_path_factory, row):
    weights, factor, fixed, relation, bound = row

    def holds(*bits):
        gap = sum(w * bit for w, bit in zip(weights, bits, strict=True)) + factor * fixed - bound
        return {"<=": gap <= 0, ">=": gap >= 0, "==": gap == 0}[relation]

    terms = dict(zip("abc", map(float, weights), strict=True))
    shift, side = float(factor * fixed), float(bound)
    spelled = " ".join(f"{weight:+} {name}" for name, weight in terms.items())
    path = tmp_path_factory.getbasetemp() / "row.lp"
    path.write_text(
        lp(f"{spelled} {float(factor):+} k {relation} {side}", f"Bounds\n k = {float(fixed)}")
    )
    costs = {"a": 4, "b": 2, "c": 1}
    model = dimod.CQM()
    model.set_objective(dimod.BQM(costs, {}, 0, "BINARY"))
    model.add_constraint(dimod.BQM(terms, {}, shift, "BINARY"), relation, side)
    problems = [
        read_problem(path),
        from_dimod(model),
        from_coefficients(costs, [({**terms, (): shift}, relation, side)]),
        # As a tool does that moves the constant in floats.
        from_coefficients(costs, [(terms, relation, side - shift)]),
    ]
    for problem in problems:
        assert named_values(problem) == written_out("abc", where(holds))
    best = max((worth(*bits) for bits in product((0, 1), repeat=3) if holds(*bits)), default=None)
    result = solve(problems[0])
    assert result.ending == "infeasible" if best is None else result.best == best
