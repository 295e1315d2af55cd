import bz2
import gzip
import json
import lzma
import math
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver.problems.formats import source, text
from solver.problems.formats.parsing import parse_block
from solver.problems.readers import (
    AmbiguousFormat,
    instance_files,
    read_distances,
    read_problem,
    read_problems,
    save_problem,
)
from solver.runtime.errors import InputError
from tests.problems.oracles import brute_force, listed, small_problems, solutions, values_of

OWN = {
    "variables": 3,
    "sense": "max",
    "subfunctions": [
        {"variables": [0, 2], "table": [1, 9, 4, 2]},
        {"variables": [1], "table": [3, 8]},
    ],
}
NK = "3 1 1\n1 2 3 4 0 5 1 2 2 1 7 0\n{}\n0 1 2\n"


def nk_cut(a, b, c):
    return [1, 2, 3, 4][2 * a + b] + [0, 5, 1, 2][2 * b + c] + [2, 1][c]


def nk_wrapped(a, b, c):
    return [1, 2, 3, 4][2 * a + b] + [0, 5, 1, 2][2 * b + c] + [2, 1, 7, 0][2 * c + a]


def energy(a, b, c):
    a, b, c = 1 - 2 * a, 1 - 2 * b, 1 - 2 * c
    return -(a * b - b * c + 2 * a * c)


# For each file: its text, its sense, and its objective written out; None is invalid.
SAMPLES = {
    "state.txt": ("-2 000\n3\n0 1 1\n1 2 -1\n0 2 2\n", "min", energy),
    "per_spin": (
        "3\n-0.6667\n1 2 2\n2 3 -2\n1 3 1\n2 1 -1\n3 2 1\n3 1 1\n",
        "min",
        energy,
    ),
    "field.ising": (
        "3 4\n1 2 1\n2 3 -1\n1 3 2\n2 2 0.5\n",
        "min",
        lambda a, b, c: energy(a, b, c) - 0.5 * (1 - 2 * b),
    ),
    "cut.mc": (
        "3 4\n1 2 1.5\n2 3 -2\n2 1 1\n3 3 7\n",
        "max",
        lambda a, b, c: 2.5 * (a != b) - 2 * (b != c),
    ),
    "triangle.sparse": (
        "3 3\n1 1 -3\n1 2 2\n2 3 -1.5\n",
        "min",
        lambda a, b, c: -3 * a + 4 * a * b - 3 * b * c,
    ),
    "whole.sparse": ("3 3\n1 1 -3\n1 2 2\n2 1 2\n", "min", lambda a, b, c: -3 * a + 4 * a * b),
    "a.qubo": (
        "p qubo 0 3 1 2\n0 0 -3\n0 1 2\n1 2 -1.5\n",
        "min",
        lambda a, b, c: -3 * a + 2 * a * b - 1.5 * b * c,
    ),
    "pnk_cut": (NK.format(9), "max", nk_cut),
    "pnk_wrapped": (NK.format(13), "max", nk_wrapped),
    "a.cnf": (
        "p cnf 3 5\n1 -2\n1 0\n2 -2 3 0\n0\n3 0 -1 0\n",
        "min",
        lambda a, b, c: (not a and b) + 1 + (not c) + a,
    ),
    "old.wcnf": (
        "p wcnf 3 3 10\n10 1 2 0\n4 -1 0\n3 -2 3 0\n",
        "min",
        lambda a, b, c: 4 * a + 3 * (b and not c) if a or b else None,
    ),
    "new.txt": (
        "h 1 2 0\n4 -1 0\n0 2 0\n5 0\n3 -2 3 0\n",
        "min",
        lambda a, b, c: 5 + 4 * a + 3 * (b and not c) if a or b else None,
    ),
    "dimacs.txt": (
        "p edge 3 3\nn 2 5\ne 1 2\ne 2 1\ne 3 3\n",
        "min",
        lambda a, b, c: a + 5 * b + c if (a or b) and c else None,
    ),
    "pace.gr": (
        "p td 3 2\n1 2\n2 3\n",
        "min",
        lambda a, b, c: a + b + c if b or (a and c) else None,
    ),
    "bare.gr": ("3 1\n1 3\n", "min", lambda a, b, c: a + b + c if a or c else None),
}
AS_SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "spaced": lambda text: "\n " + text.replace(" ", " \t").replace("\n", " \n\n  "),
    "commented": lambda text: "c{ é 1\n% 2\n" + text.replace("\n", " # 3\nC 4 5 6\n"),
    "upper case": str.upper,
    "titled": lambda text: "Instância número 7\n\n" + text,
    "commas": lambda text: text.replace(" ", ",").replace("\n", ",\n,,\n"),
    "semicolons": lambda text: text.replace(" ", ";").replace(".", ","),
    "decimal commas": lambda text: text.replace(".", ","),
    "typeset": lambda text: text.replace("-", "\u2212").replace(" ", "\u00a0").rstrip(),
}


def assert_reads_as(path, sense, objective):
    problem = read_problem(path)
    assert problem.sense == sense
    assert values_of(problem) == [objective(*bits) for bits in solutions(3).tolist()]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_its_objective_however_it_is_saved(write, name):
    content, sense, objective = SAMPLES[name]
    for saved in AS_SAVED.values():
        assert_reads_as(write(name, saved(content)), sense, objective)
    for suffix, module in {".gz": gzip, ".XZ": lzma, ".bz2": bz2}.items():
        assert_reads_as(write(name + suffix, module.compress(content.encode())), sense, objective)


def test_rows_and_their_line_numbers_survive_chunking(write, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 3)
    for name, (content, sense, objective) in SAMPLES.items():
        assert_reads_as(write(name, AS_SAVED["commented"](content)), sense, objective)
    with pytest.raises(InputError, match="line 7: 9 is not a variable"):
        read_problem(write("a.mc", "3 3\n1 2 1\n\nc\n1 3 1\n\n9 3 1\n"))


def test_column_names_and_counting_from_zero(write):
    path = write("a.mc", "3 2\ni,j,weight\n0,1,4\n1,2,5\n")
    assert_reads_as(path, "max", lambda a, b, c: 4 * (a != b) + 5 * (b != c))


def test_satlib_ending_is_not_an_empty_clause(write):
    assert brute_force(read_problem(write("a.cnf", "p cnf 2  1\n 1 2 0\n%\n0\n\n"))) == 0


def test_an_optimum_is_only_what_the_file_states(write):
    optima = {
        name: read_problem(write(name, sample[0])).optimum for name, sample in SAMPLES.items()
    }
    stated = {"state.txt": -2, "per_spin": -2, "pnk_cut": 9, "pnk_wrapped": 13}
    assert optima == dict.fromkeys(SAMPLES) | stated


@pytest.mark.parametrize(
    ("name", "content", "candidates"),
    [
        ("data.txt", "3 2\n1 2 1\n2 3 -1\n", ["maxcut", "ising", "qubo"]),
        ("data.txt", "3 2\n1 2\n2 3\n", ["vertexcover", "maxcut"]),
        ("keller.clq", "p edge 3 1\ne 1 2\n", ["vertexcover", "maxcut"]),
        ("pnk", NK.format(""), ["nk-wrap", "nk-cut"]),
    ],
)
def test_a_file_with_two_meanings_asks(write, name, content, candidates):
    path = write(name, content)
    with pytest.raises(AmbiguousFormat, match=f"{name}.*--format {candidates[0]}") as caught:
        read_problem(path)
    assert list(pickle.loads(pickle.dumps(caught.value)).candidates) == candidates
    readings = {tuple(values_of(read_problem(path, format))) for format in candidates}
    assert len(readings) == len(candidates)


def test_only_a_qubo_can_be_turned_into_a_maximisation(write):
    assert read_problem(write("a.qubo", SAMPLES["a.qubo"][0]), maximize=True).sense == "max"
    with pytest.raises(InputError, match="only a QUBO"):
        read_problem(write("a.cnf", SAMPLES["a.cnf"][0]), maximize=True)


def own(**changes):
    return json.dumps(OWN | changes)


def own_table(variables, table):
    return own(subfunctions=[OWN["subfunctions"][0], {"variables": variables, "table": table}])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.cnf", " \n", "is empty"),
        ("a.cnf", "<!DOCTYPE html><html>", "web page"),
        ("a.cnf.gz", "<html>", "cannot be read"),
        ("a.cnf", b"\x89PNG\xff", "not UTF-8"),
        ("a.txt", "Dear reader,\nnothing here.\n", "unknown format"),
        ("a.graphml", '<?xml version="1.0"?><graphml/>', "unknown format"),
        ("a.json", '{"nodes": [], "links": []}', "unknown format"),
        ("a.mc", "3 2\n1 2 1\n2 3 1.5x\n", "line 3: expected a number, found '1.5x'"),
        ("a.mc", "3 2\n1;2;1.200\n2;3;2\n", "line 2: .*could be 1.2 or 1200"),
        ("a.cnf", "p cnf 2 3\n1 2 0\n", "line 1: the header promises 3 clauses, but .* 1"),
        ("a.cnf", "p cnf 2 2\n1 2 0\n-1 2", "line 3: the last clause"),
        ("a.cnf", "p cnf 2 1\n\n1 -3 0\n", "line 3: -3 is not a literal"),
        ("a.cnf", "p cnf 2 1\n1 - 2 0\n", "line 2: expected a number, found '-'"),
        ("a.cnf", "p cnf 2 1\n1 2-1 0\n", "line 2: expected a number, found '2-1'"),
        ("a.cnf", "p cnf 99999999999 1\n1 0\n", "line 1: .*limit"),
        ("a.wcnf", "h 1 0\n3 2\n", "line 2: expected 'weight literals 0'"),
        ("a.wcnf", "x 1 2 0\nh 1 0\n", "line 1: expected a number, found 'x'"),
        ("a.wcnf", "-1 1 0\n", "line 1: a weight cannot be negative"),
        ("a.wcnf", "h 18446744073709551617 0\n", "line 1: .* is not a literal"),
        ("a.mc", "3 2\n1 2 1\n2 3 NaN\n", "line 3: expected a number, found 'nan'"),
        ("a.mc", "3 2\n1 2 1\n2 3 1e999\n", "line 3: .*limit"),
        ("a.mc", "3 2\n1 2 1\n2 3\n", "line 3: expected an edge"),
        ("a.mc", "3 2\n1 2 1\n2.5 3 1\n", "line 3: 2.5 is not a variable"),
        ("a.mc", "3 2\n1 2 1\n2 3 1,200\n", "line 3: .*could be 1.2 or 1200"),
        ("a.mc", "3 2\n1 2 1\n2 1 1\n", "both directions"),
        ("a.mc", "3 1\n1 2 1\n2 3 1\n", "promises 1 edges, but the file has 2"),
        ("a.sparse", "3 2\n1 2 1\n2 1 5\n", "neither one triangle"),
        ("a.txt", "-4 000\n3\n0 1 1\n1 2 -1\n0 2 2\n", "line 1: states the energy -4"),
        ("a.txt", "3\n-1\n1 2 1\n", "line 1: the header promises 6 edges"),
        ("pnk", NK.format(10), "line 3: states the maximum 10, but its tables give 9 without"),
        ("pnk", NK.format(9)[:20], "line 1: the header promises 16 numbers"),
        ("pnk", NK.format(9).replace("0 1 2\n", "0 1 1\n"), "line 4: .*permutation"),
        ("a.nk", "100 60 1\n0.5\n", "k must be below"),
        ("a.json", '{"variables": 3,\n"sense"', "line 2: is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"variables": 1, "variables": 2}', "given twice"),
        ("a.json", own(version=4), "upgrade"),
        ("a.json", own(sense="best"), '"sense"'),
        ("a.json", own(variables=10**12), "limit"),
        ("a.json", own(optimum=float("nan")), '"optimum": must be a finite'),
        ("a.json", own_table([3], [0, 1]), "subfunction 2: .* from 0 to 2"),
        ("a.json", own_table([1, 1], [0, 1, 2, 3]), "subfunction 2: names a variable twice"),
        ("a.json", own_table([1], [0, 1, 2]), r"subfunction 2: .*2\^k"),
        ("a.json", own_table([1], [0, "1"]), "subfunction 2: .*finite numbers"),
        ("a.json", own_table([1], [0, 10**400]), "subfunction 2: .*finite numbers"),
        ("a.json", own_table([0] * 64, [0]), "subfunction 2: .*limit of 20"),
        ("a.json", own(clauses=[{"variables": [0], "wanted": [1]}]), 'clause 1: .*"weight"'),
        ("a.json", own(distances=[[0]]), '"distances"'),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_a_bad_file_gets_one_message_with_file_and_place(write, name, content, message):
    path = write(name, content)
    with pytest.raises(InputError, match=message) as caught:
        read_problem(path)
    assert str(caught.value).startswith(str(path))


def test_too_many_numbers_are_refused(write, monkeypatch):
    monkeypatch.setattr(text, "MAX_NUMBERS", 5)
    with pytest.raises(InputError, match="limit of 5 numbers"):
        read_problem(write("a.mc", "3 2\n1 2 1\n2 3 1\n"))


def test_the_first_variable_of_a_table_is_its_most_significant_bit(write):
    path = write("a.json", own())
    assert_reads_as(path, "max", lambda a, b, c: [1, 9, 4, 2][2 * a + c] + [3, 8][b])


@given(problem=small_problems())
def test_json_keeps_every_value(tmp_path_factory, problem):
    path = tmp_path_factory.getbasetemp() / "saved.json"
    save_problem(problem, path)
    again = read_problem(path)
    assert again.sense == problem.sense
    assert values_of(again) == pytest.approx(values_of(problem))


def test_a_saved_instance_reopens_with_all_its_fields(write, tmp_path):
    distances = np.array([[0, 1, 2.5], [1, 0, 3], [2.5, 3, 0]])
    problem = replace(read_problem(write("pnk", NK.format(13))), distances=distances)
    save_problem(problem, tmp_path / "größe 1.json")
    again = read_problem(tmp_path / "größe 1.json")
    assert (again.name, again.family, again.optimum) == ("größe 1", "nk", 13)
    assert again.distances.tolist() == distances.tolist()


def test_a_batch_loads_the_good_files_in_natural_order_and_lists_the_rest(write, tmp_path):
    for name in ("f10.cnf", "f2.cnf", "sub/f1.cnf", "README.md", "optima.csv", ".git/f3.cnf"):
        write(f"set/{name}", SAMPLES["a.cnf"][0])
    write("set/bad.cnf", "p cnf 1 1\n")
    write("notes/README.txt", "nothing")
    folder = tmp_path / "set"
    batch = read_problems([folder, folder / "f2.cnf", tmp_path / "notes", tmp_path / "gone.cnf"])
    assert [problem.name for problem in batch.problems.values()] == ["f2", "f10", "f1"]
    assert [error.file.name for error in batch.errors] == ["notes", "bad.cnf", "gone.cnf"]
    assert instance_files([folder / "optima.csv", folder / "f2.cnf"]) == [folder / "f2.cnf"]


def damaged(content, generator):
    pieces = [
        *'0123-.,;"e %hpn\n\0{}[]é',
        "nan",
        "1e400",
        "9" * 30,
        "null",
        "true",
        " 0 ",
        "p cnf ",
    ]
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(content) + 1)
        cut = generator.choice([0, 0, 1, 1, 2, 6, 999])
        content = content[:at] + generator.choice(["", *pieces]) + content[at + cut :]
    return content


def test_damaged_files_are_refused_or_give_a_sound_problem(write, rounds=1000):
    clause = {"variables": [0, 1], "wanted": [1, 0], "weight": 2}
    files = {name: sample[0] for name, sample in SAMPLES.items()}
    files["a.json"] = own(clauses=[clause], distances=np.eye(3).tolist(), family="nk", optimum=1)
    generator, accepted = random.Random(0), 0
    for _ in range(rounds):
        name = generator.choice(list(files))
        path = write(name, damaged(files[name], generator))
        for read in (read_problem, read_distances):
            try:
                problem = read(path)
            except InputError as error:
                assert error.file == path
                continue
            if read is read_problem:
                accepted += 1
                assert math.isfinite(problem.evaluate(np.ones(problem.size, np.uint8)))
    assert 0 < accepted < rounds / 2


def test_every_public_file_loads_with_its_listed_sense_and_optimum(shared):
    for folder in sorted((shared / "instances").glob("*/")):
        rows, batch = listed(folder), read_problems([folder])
        assert not batch.errors
        assert {path.name for path in batch.problems} == set(rows)
        for path, problem in batch.problems.items():
            row = rows[path.name]
            assert problem.sense == row["sense"] or path.suffix == ".qubo"
            if problem.family in ("nk", "spinglass"):
                assert problem.optimum == pytest.approx(float(row["optimum"]), abs=1e-8)


def test_each_stored_ground_state_has_its_stated_energy(shared):
    for path in (shared / "instances" / "spinglass_p3").glob("*.txt"):
        stated, bits = path.read_text().split()[:2]
        assert read_problem(path).evaluate(np.array(list(bits), np.uint8)) == int(stated)


def test_a_hard_clause_in_json_never_passes_for_a_soft_one(tmp_path):
    def read(hard):
        clause = f'{{"variables": [0], "wanted": [1], "weight": 5, "hard": {hard}}}'
        path = tmp_path / "a.json"
        path.write_text(f'{{"variables": 1, "sense": "min", "clauses": [{clause}]}}')
        return read_problem(path).clauses.hard.tolist()

    assert [read(hard) for hard in ("true", 1, "false", 0)] == [[True], [True], [False], [False]]
    with pytest.raises(InputError, match='clause 1: "hard" must be true or false'):
        read('"true"')


@settings(max_examples=300)
@given(st.lists(st.text("0123456789-.", min_size=1, max_size=17), min_size=1, max_size=3))
def test_a_word_is_the_number_that_python_reads_or_is_refused(words):
    try:
        expected = list(map(float, words))
    except ValueError:
        with pytest.raises(InputError, match="expected a number"):
            parse_block(" ".join(words), 1, {})
    else:
        assert parse_block(" ".join(words), 1, {}).values.tolist() == expected
